"""Photos and their pairs."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from gi.repository import Gio, GLib

from ._arrays import array_to_bytes, bytes_to_array
from ._common import AnyPath, PhotoKey
from ._display import card, count, paragraph, section, table
from ._taskgraph import call_interruptibly
from ._typelibs import Overriding, typelib
from ._verdict import Verdict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Result(typelib.Result):
    __gtype__ = Overriding()

    @functools.cached_property
    def names(self) -> list[str]:
        """The photos' names, by their positions."""
        return [self.get_photo(photo).name for photo in range(self.get_n_photos())]

    @functools.cached_property
    def pairs(self) -> NDArray[np.uint32]:
        """The positions of each pair's photos, of shape (n, 2)."""
        return bytes_to_array(self.get_pairs(), "uint32", 2)

    @functools.cached_property
    def scores(self) -> NDArray[np.float64]:
        """Each pair's score. Higher is better."""
        return bytes_to_array(self.get_scores(), "float64")

    @functools.cached_property
    def dropped(self) -> NDArray[np.uint32]:
        """As `pairs`, the look-alikes: verified pairs that seem to show two copies of one thing."""
        import numpy

        positions = numpy.array([(pair.first, pair.second) for pair in self.list_dropped()], "uint32")
        return bytes_to_array(array_to_bytes(positions), "uint32", 2)

    @functools.cached_property
    def pieces(self) -> NDArray[np.uint32]:
        """Each photo's group, from 0 by falling size. After those, each isolated photo has a number."""
        return bytes_to_array(self.get_pieces(), "uint32")

    @functools.cached_property
    def verdict(self) -> Verdict | None:
        """Whether the photos will give one model. A query's result has none."""
        return self.get_verdict() if self.get_n_pieces() else None

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Each pair's two names."""
        positions = memoryview(self.get_pairs().get_data() or b"").cast("I")
        names = map(self.names.__getitem__, positions)
        return zip(names, names)

    def _summarize(self) -> str:
        skipped = len(self.list_skipped())
        summary = f"{count(self.get_n_pairs(), 'pair')} among {count(self.get_n_photos(), 'photo')}"
        return summary + f", {count(skipped, 'file')} skipped" * (skipped > 0)

    def __repr__(self) -> str:
        return f"<Result: {self._summarize()}{f'. {self.verdict.headline}' if self.verdict else ''}>"

    def __str__(self) -> str:
        lines = self.verdict.describe() if self.verdict else self.list_warnings()
        return "\n".join([self._summarize(), *lines])

    def _tabulate(self, pairs: Iterable[typelib.Pair], total: int) -> str:
        rows = (
            (self.get_photo(pair.first).name, self.get_photo(pair.second).name, pair.evidence, pair.reason)
            for pair in pairs
        )
        return table(rows, total, ("Photo" if self.verdict else "Query", "Photo", "Evidence", "Reason"))

    def _repr_html_(self) -> str:
        pairs = self._tabulate(map(self.get_pair, range(self.get_n_pairs())), self.get_n_pairs())
        listing = section(self._summarize(), pairs, is_open=not self.verdict)
        if dropped := self.list_dropped():
            title = f"{count(len(dropped), 'look-alike pair')} dropped"
            listing += section(title, self._tabulate(dropped, len(dropped)))
        skipped = [(photo.name, photo.skip_reason) for photo in self.list_skipped()]
        listing += section("Skipped files", table(skipped, len(skipped))) * bool(skipped)
        if self.verdict:
            return f"<div>{self.verdict._repr_html_()}{listing}</div>"
        return card("Ranking", *map(paragraph, self.list_warnings()[:3]), listing)

    def find_position(self, photo: PhotoKey) -> int:
        """The position of the photo with this name. A position is returned as it is."""
        if isinstance(photo, (str, bytes, os.PathLike)):
            return super().find_position(os.fsdecode(photo))[1]
        return operator.index(photo)

    def get_photo(self, photo: PhotoKey) -> typelib.Photo:
        return super().get_photo(self.find_position(photo))

    def list_neighbours(self, photo: PhotoKey) -> list[typelib.Pair]:
        """The photo's pairs, best first, with it as `first`."""
        return super().list_neighbours(self.find_position(photo))

    def load_thumbnail(
        self, photo: PhotoKey, side: int, cancellable: Gio.Cancellable | None = None
    ) -> GLib.Bytes:
        return super().load_thumbnail(self.find_position(photo), side, cancellable)

    def keypoints(self, photo: PhotoKey, cancellable: Gio.Cancellable | None = None) -> NDArray[np.float32]:
        """x and y in pixels, of shape (n, 2). A stored photo has the rows of its database and model."""
        return bytes_to_array(self.read_keypoints(self.find_position(photo), cancellable), "float32", 2)

    def matches(
        self, first: PhotoKey, second: PhotoKey, cancellable: Gio.Cancellable | None = None
    ) -> NDArray[np.uint32]:
        """For each match its rows in the keypoints of the two photos, of shape (n, 2)."""
        rows = self.match(self.find_position(first), self.find_position(second), cancellable)
        return bytes_to_array(rows, "uint32", 2)

    def features(
        self, photo: PhotoKey, cancellable: Gio.Cancellable | None = None
    ) -> tuple[NDArray[np.uint8], NDArray[np.float32], tuple[int, int]]:
        """The descriptors, the keypoints with scale and angle, and the size: what `Features.local` takes."""
        rows, dimension, points, width, height = self.read_features(self.find_position(photo), cancellable)
        return bytes_to_array(rows, "uint8", dimension), bytes_to_array(points, "float32", 4), (width, height)

    def patches(
        self, photo: PhotoKey, side: int = 32, span: float = 24, cancellable: Gio.Cancellable | None = None
    ) -> NDArray[np.uint8]:
        """A grey square for each keypoint, turned by its angle and `span` of its scales wide."""
        pixels = self.cut_patches(self.find_position(photo), side, span, cancellable)
        return bytes_to_array(pixels, "uint8", side, side)

    def tracks(
        self, cancellable: Gio.Cancellable | None = None
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Rows of (track, photo, keypoint) in that order, and each two of those rows that were matched."""
        observations, matches = call_interruptibly(self.find_tracks, cancellable=cancellable)
        return bytes_to_array(observations, "uint32", 3), bytes_to_array(matches, "uint32", 2)

    def find_matches(self, first: PhotoKey, second: PhotoKey) -> NDArray[np.float32]:
        """For each agreeing match, x and y in both photos, in units of their longer sides."""
        places = super().find_matches(self.find_position(first), self.find_position(second))
        return bytes_to_array(places, "float32", 4)

    def split(self, size: int = 0, cancellable: Gio.Cancellable | None = None) -> list[typelib.Part]:
        """The groups, with those of over `size` photos cut into overlapping parts."""
        return call_interruptibly(super().split, size, cancellable=cancellable)

    def to_bytes(self, format: str = "colmap") -> bytes:
        return super().to_bytes(format).get_data() or b""

    def save(
        self, path: AnyPath | None, format: str | None = None, cancellable: Gio.Cancellable | None = None
    ) -> bool:
        """With no path, to standard output."""
        return super().save(None if path is None else os.fsdecode(path), format, cancellable)

    def save_report(self, path: AnyPath, cancellable: Gio.Cancellable | None = None) -> bool:
        return call_interruptibly(super().save_report, os.fsdecode(path), cancellable=cancellable)
