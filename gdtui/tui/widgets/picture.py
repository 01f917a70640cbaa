"""A pane for a picture, whose title, legend and axis stand in the border."""

from gdtui.plots.picture import Picture, Space
from gdtui.tui.widgets.pane import Pane


class PicturePane(Pane):
    picture: Picture | None = None

    @property
    def space(self) -> Space:
        return Space(*self.room, self.controller.look)

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.show(picture.lines, picture.heading, foot=picture.footer)
