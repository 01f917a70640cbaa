"""The part of the engine that a learner reads. Begin with loop.py."""
