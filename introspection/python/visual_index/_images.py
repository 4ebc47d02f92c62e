"""Images in memory, wherever a call takes photos."""

from __future__ import annotations

import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from typing import Any

from gi.repository import Gio, GLib

from ._common import Progress
from ._features import Features
from ._options import Options
from ._project import Project
from ._typelibs import typelib


def is_image(value: Any) -> bool:
    """Pillow's images have no `ndim`, and an array with one axis may hold paths."""
    is_array = hasattr(type(value), "__array__") or hasattr(type(value), "__array_interface__")
    return is_array and getattr(value, "ndim", 2) >= 2


class _ScratchFolder:
    """Goes with the last object that holds it."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="visual-index-")
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def _spread(inputs: tuple[Any, ...]) -> list[Any]:
    """A lone list or stack stands for its items."""
    if len(inputs) != 1 or isinstance(inputs[0], (str, bytes, os.PathLike)):
        return list(inputs)
    is_stack = getattr(inputs[0], "ndim", 0) == 4 or not is_image(inputs[0])
    return list(inputs[0] if is_stack else inputs)


def _add_images(
    project: Project,
    images: Mapping[Any, Any],
    progress: Progress | None,
    cancellable: Gio.Cancellable | None,
) -> None:
    from concurrent.futures import ThreadPoolExecutor

    options, names = project.props.options.props, list(images)
    threads = options.threads or len(os.sched_getaffinity(0))

    def extract(name: Any) -> Features:
        return Features.from_image(images[name], method=options.method)

    with ThreadPoolExecutor(threads) as pool:
        # A few at a time, since features hold a copy of their image.
        for start in range(0, len(names), threads):
            batch = names[start:start + threads]
            if cancellable:
                cancellable.set_error_if_cancelled()
            for name, features in zip(batch, pool.map(extract, batch)):
                project.add_features(name, features)
            if progress:
                progress("Extracting features", start + len(batch), len(names))


def _name_position(position: int) -> str:
    """Of one length, so that their order is that of the names."""
    return f"{position:06}"


def _remove_numbered(project: Project, start: int) -> None:
    """What a longer list has left would have positions past the end of this one."""
    for position in itertools.count(start):
        try:
            project.remove_photo(_name_position(position))
        except GLib.Error as error:
            if error.matches(typelib.error_quark(), typelib.Error.NOT_FOUND):
                return
            raise


def open_project(
    inputs: tuple[Any, ...], options: Options, progress: Progress | None, cancellable: Gio.Cancellable | None
) -> Project:
    """A project of files, or one to which these images have been added."""
    items = _spread(inputs)
    if len(inputs) == 1 and isinstance(inputs[0], Mapping):
        images = inputs[0]
    elif not any(map(is_image, items)):
        return Project(*items, options=options)
    elif all(map(is_image, items)):
        images = {_name_position(position): image for position, image in enumerate(items)}
    else:
        raise TypeError("Give files or images in memory, not both")
    if not images:
        raise ValueError("There are no images")
    if options.props.masks:
        raise TypeError("'masks' are for files. In an image, make what is to be ignored transparent")

    scratch = None if options.props.project else _ScratchFolder()
    project = Project(options=options, project=scratch and scratch.path)
    project._scratch = scratch
    _add_images(project, images, progress, cancellable)
    if images is not inputs[0]:
        _remove_numbered(project, len(images))
    return project
