"""A slow link from standard input and output to a loopback port: ssh's ProxyCommand.

    throttle.py PORT BITS_A_SECOND ROUND_TRIP_SECONDS SWITCH

Like a real router it queues whatever it is given. The delay always applies, but the speed is
limited only once the file SWITCH exists, so that no time goes on logging in.
"""

import os
import socket
import sys
import time
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

PACKET = 1400


def carry(source: int, sink: int, bits_a_second: float, delay: float, switch: Path) -> None:
    packets: SimpleQueue[tuple[float, bytes]] = SimpleQueue()

    def accept() -> None:
        free_at = 0.0
        while data := os.read(source, PACKET):
            sending = 8 * len(data) / bits_a_second if switch.exists() else 0
            free_at = max(free_at, time.monotonic()) + sending
            packets.put((free_at + delay, data))
        os._exit(0)

    Thread(target=accept, daemon=True).start()
    while True:
        due, data = packets.get()
        time.sleep(max(due - time.monotonic(), 0))
        os.write(sink, data)


if __name__ == "__main__":
    port, speed, round_trip, switch = sys.argv[1:]
    server = socket.create_connection(("127.0.0.1", int(port)))
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link = (float(speed), float(round_trip) / 2, Path(switch))
    Thread(target=carry, args=(0, server.fileno(), *link), daemon=True).start()
    carry(server.fileno(), 1, *link)
