"""Trains a patch descriptor on the tracks of your photos, and finds pairs with it. Needs PyTorch.

The network and the loss follow HardNet (A. Mishchuk, D. Mishkin, F. Radenovic and J. Matas, "Working hard to
know your neighbor's margins", NeurIPS 2017). The last layer is the hierarchical normalization, which makes
exact search fast.
"""

import argparse
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import visual_index
from gi.repository import GLib
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

DIMENSION = 128
SIDE, SPAN = 32, 24
SAVE_EVERY = 100
LEARNING_RATE = 0.01
# The spread of the random affine map on each patch. More bears steeper views, and tells less apart.
JITTER = 0.1


@dataclass(frozen=True)
class Settings:
    major: int = 16  # 0 for the plain network
    alpha: float = 0.375  # less is searched faster, and tells less apart
    steps: int = 6000
    batch: int = 128
    seed: int = 0
    bfloat16: bool = False  # faster only where the processor has it


def layer(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, affine=False), nn.ReLU(inplace=True))


class Network(nn.Module):
    """HardNet with a sixth of its arithmetic: it halves the patch at once, and has four layers for six."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.layers = nn.Sequential(
            *(layer(1, 32, 4, 2), layer(32, 32, 3, 1), layer(32, 64, 3, 2), layer(64, 64, 3, 1)),
            nn.Flatten(),
            nn.Linear(64 * (SIDE // 4) ** 2, DIMENSION, bias=False),
            nn.BatchNorm1d(DIMENSION, affine=False),
        ).to(memory_format=torch.channels_last)

    def forward(self, patches: Tensor) -> Tensor:
        standardized = functional.layer_norm(patches.float(), (SIDE, SIDE))[:, None]
        with torch.autocast("cpu", enabled=self.settings.bfloat16):
            rows = self.layers(standardized).float()
        major, alpha = self.settings.major, self.settings.alpha
        if major == 0:
            return functional.normalize(rows)
        head, tail = functional.normalize(rows[:, :major]), functional.normalize(rows[:, major:])
        return torch.cat([(1 - alpha) ** 0.5 * head, alpha**0.5 * tail], dim=1)

    @torch.no_grad()
    def describe(self, patches: NDArray[np.uint8]) -> NDArray[np.float32]:
        self.eval()
        rows = np.empty((len(patches), DIMENSION), np.float32)
        for start in range(0, len(patches), 128):
            rows[start:start + 128] = self(torch.tensor(patches[start:start + 128]))
        return rows


def hardest_in_batch(left: Tensor, right: Tensor) -> Tensor:
    """Row i of both shows one point. They should be nearer by 1 than either is to any other row."""
    distances = (2 - 2 * left @ right.T).clamp(min=1e-6).sqrt()
    others = distances + 2 * torch.eye(len(left))
    hardest = torch.minimum(others.amin(dim=0), others.amin(dim=1))
    return functional.relu(1 + distances.diagonal() - hardest).square().mean()


def cut_tracks(results: Sequence[visual_index.Result]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The patches of all tracks, one track after another, and each track's length."""
    scenes, lengths = [], []
    for result in results:
        tracks, photos, rows = result.tracks()[0].T
        patches = np.empty((len(rows), SIDE, SIDE), np.uint8)
        for photo in np.unique(photos):
            patches[photos == photo] = result.patches(photo, SIDE, SPAN)[rows[photos == photo]]
        scenes.append(patches)
        lengths.append(np.bincount(tracks))
    return np.concatenate(scenes), np.concatenate(lengths)


def draw_batch(patches: NDArray[np.uint8], lengths: NDArray[np.int64], count: int, seed: list[int]) -> Tensor:
    """One patch from each of some tracks, and then another from each, whether the two were matched or not."""
    random = np.random.default_rng(seed)
    tracks = random.choice(len(lengths), count, replace=False, p=(lengths - 1) / (lengths - 1).sum())
    starts, sizes = lengths.cumsum()[tracks] - lengths[tracks], lengths[tracks]
    first = random.integers(sizes)
    second = (first + random.integers(1, sizes)) % sizes
    batch = torch.tensor(patches[np.r_[starts + first, starts + second], None]).float()
    # Each patch is warped a little, and half of the pairs are mirrored.
    warps = np.eye(2, 3) + random.normal(size=(2 * count, 2, 3)) * (JITTER, JITTER, JITTER / 4)
    warps[:, 1] *= np.tile(random.choice([-1, 1], count), 2)[:, None]
    grid = functional.affine_grid(torch.tensor(warps).float(), list(batch.shape), align_corners=False)
    return functional.grid_sample(batch, grid, padding_mode="border", align_corners=False)[:, 0]


def read_checkpoint(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        try:
            saved = torch.load(file, weights_only=True)
            return {key: saved[key] for key in ("job", "step", "network", "optimizer")}
        except Exception as error:
            raise ValueError(f"{path} is not a network from this program") from error


def train(
    patches: NDArray[np.uint8], lengths: NDArray[np.int64], settings: Settings, path: Path
) -> Iterator[tuple[int, float]]:
    """Yields each step and its loss. It goes on from the checkpoint at `path`, which ends as the result."""
    if len(lengths) < settings.batch:
        raise ValueError(f"The photos give {len(lengths)} tracks, and a batch needs {settings.batch}")
    torch.manual_seed(settings.seed)
    network = Network(settings)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    job = {"settings": json.dumps(asdict(settings)), "data": hashlib.sha256(patches.data).hexdigest()}
    done = 0
    if path.exists():
        saved = read_checkpoint(path)
        if saved["job"] != job:
            raise ValueError(f"{path} is from other photos or settings. Name another file")
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict({**optimizer.state_dict(), "state": saved["optimizer"]})
        done = saved["step"]

    # A step's batch and learning rate follow from its number, so a resumed run equals an unbroken one.
    for step in range(done + 1, settings.steps + 1):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - (step - 1) / settings.steps)
        batch = draw_batch(patches, lengths, settings.batch, [settings.seed, step])
        loss = hardest_in_batch(*network(batch).chunk(2))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % SAVE_EVERY == 0 or step == settings.steps:
            state = {"job": job, "step": step, "network": network.state_dict()}
            with open(f"{path}.partial", "wb") as file:
                torch.save({**state, "optimizer": optimizer.state_dict()["state"]}, file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(file.name, path)
        yield step, loss.item()


def load(path: Path, bfloat16: bool = False) -> Network:
    saved = read_checkpoint(path)
    network = Network(Settings(**json.loads(saved["job"]["settings"]) | {"bfloat16": bfloat16}))
    network.load_state_dict(saved["network"])
    return network


def add_photos(
    network: Network, photos: visual_index.Result, project: visual_index.Project
) -> Iterator[NDArray[np.float32]]:
    """Gives the project the photos' keypoints with the network's descriptors, and yields each photo's."""
    for name in photos.names:
        _, keypoints, size = photos.features(name)
        descriptors = network.describe(photos.patches(name, SIDE, SPAN))
        project.add_features(name, visual_index.Features.local(descriptors, keypoints, size))
        yield descriptors


def run_train(options: argparse.Namespace, scratch: Path) -> None:
    settings = Settings(**{name: getattr(options, name) for name in asdict(Settings())})
    if not (0 <= settings.major < DIMENSION and 0 < settings.alpha < 1):
        raise ValueError(f"--major must be from 0 to {DIMENSION - 1}, and --alpha between 0 and 1")
    if settings.steps < 1 or settings.batch < 2:
        raise ValueError("Training needs at least one step, and two tracks in a batch")
    scenes = [visual_index.find_pairs(one, project=scratch / str(i)) for i, one in enumerate(options.folders)]
    for step, loss in train(*cut_tracks(scenes), settings, options.network):
        if step % SAVE_EVERY == 0:
            print(f"Step {step} of {settings.steps}: loss {loss:.3f}", file=sys.stderr)


def run_pairs(options: argparse.Namespace, scratch: Path) -> None:
    network, index = load(options.network), visual_index.VectorIndex(DIMENSION, type="exact")
    # Only the keypoints are wanted of this run.
    photos = visual_index.find_pairs(options.folder, project=scratch / "sift", verify=False)
    project = visual_index.Project(project=scratch / "learned")
    for descriptors in add_photos(network, photos, project):
        if options.index:
            index.add(descriptors)
    if options.index:
        index.save(options.index)
    sys.stdout.buffer.write(project.find_pairs().to_bytes("colmap"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")
    training = commands.add_parser("train", help="train a network, or go on with one")
    training.add_argument("network", type=Path)
    training.add_argument("folders", nargs="+", help="each with the photos of a scene")
    for name in "major", "alpha", "steps", "batch", "seed":
        default = getattr(Settings, name)
        training.add_argument(f"--{name}", type=type(default), default=default, help=f"default: {default}")
    training.add_argument("--bfloat16", action="store_true")
    pairing = commands.add_parser("pairs", help="print the pairs of a folder by a network's descriptors")
    pairing.add_argument("network", type=Path)
    pairing.add_argument("folder")
    pairing.add_argument("--index", help="also save the descriptors as an exact index")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            (run_train if options.command == "train" else run_pairs)(options, Path(scratch))
    except GLib.Error as error:
        sys.exit(error.message)
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
