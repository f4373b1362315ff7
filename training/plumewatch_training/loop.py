"""The one training loop: seeded, resumable, on CPU or CUDA."""

import hashlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from plumewatch.vision.arrays import Array

Batches = Callable[[np.random.Generator], Sequence[Array]]
_CHECKPOINT_EVERY_S = 60


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    steps: int
    learning_rate: float = 1e-3
    weight_decay: float = 0.05
    seed: int = 0
    device: str = "cpu"


def run_folder(runs: Path, data: Path, *settings: object) -> Path:
    """Named after all that a run depends on, so that only the very same run is ever resumed.

    A path among the settings stands for its content.
    """
    parts = [*sorted(data.glob("*.jsonl")), *settings]
    contents = (p.read_bytes() if isinstance(p, Path) else repr(p).encode() for p in parts)
    return runs / hashlib.sha256(b"\n".join(contents)).hexdigest()[:12]


def fit(
    model: nn.Module,
    batches: Batches,
    loss_of: Callable[..., Tensor],
    run: Run,
    until: int | None = None,
) -> None:
    """Train `model`, and leave it on the CPU holding the running average of its weights.

    `loss_of` takes a batch's arrays as tensors. Each step has its own seed, so a resumed run
    goes on exactly as an unbroken one would. `until` stops it early, for another call to finish.
    """
    model.to(run.device).train()
    optimizer = _optimizer(model, run)
    decay = 1 - min(1.0, 20 / run.steps)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
    parts: dict[str, nn.Module | torch.optim.Optimizer] = {
        "model": model,
        "optimizer": optimizer,
        "average": average,
    }
    first = 0
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, map_location=run.device)
        first = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    saved_at, recent = time.monotonic(), 0.0
    steps = range(first, run.steps if until is None else until)
    bar = tqdm(steps, run.checkpoint.stem, total=run.steps, initial=first, mininterval=5)
    for step in bar:
        random = np.random.default_rng([run.seed, step])
        torch.manual_seed(int(random.integers(2**31)))
        for group in optimizer.param_groups:
            group["lr"] = run.learning_rate * _schedule(step, run.steps)
        loss = loss_of(*(torch.from_numpy(array).to(run.device) for array in batches(random)))
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0, foreach=True)
        optimizer.step()
        average.update_parameters(model)
        recent += (loss.item() - recent) / min(step - first + 1, 100)
        bar.set_postfix(loss=f"{recent:.3f}", refresh=False)
        if step + 1 == steps.stop or time.monotonic() - saved_at > _CHECKPOINT_EVERY_S:
            state = {name: part.state_dict() for name, part in parts.items()}
            _save({"step": step + 1, **state}, run.checkpoint)
            saved_at = time.monotonic()
    model.load_state_dict(average.module.state_dict())
    model.cpu().eval()


def load_trained(model: nn.Module, checkpoint: Path) -> None:
    """Give `model` the averaged weights of a finished or running `fit`."""
    average = torch.load(checkpoint, map_location="cpu")["average"]
    del average["n_averaged"]
    model.load_state_dict({key.removeprefix("module."): value for key, value in average.items()})
    model.eval()


def _optimizer(model: nn.Module, run: Run) -> torch.optim.Optimizer:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": run.weight_decay},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, fused=True)


def _schedule(step: int, steps: int) -> float:
    warm_up = min(1.0, (step + 1) / (0.03 * steps))
    return warm_up * (0.02 + 0.49 * (1 + math.cos(math.pi * step / steps)))


def _save(state: dict[str, object], checkpoint: Path) -> None:
    # Renamed into place, so that a run killed while saving can still resume.
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = checkpoint.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(checkpoint)
