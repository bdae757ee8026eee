"""Getting a model's files from the hub or the user's folder, and keeping the graph that is built from them."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import huggingface_hub  # its parts load on first use

from citeproof.gateway.v1.errors_pb2 import ERROR_REASON_NO_MODEL
from citeproof_common.errors import FailedPrecondition, os_cause
from citeproof_common.messages import UserMessage, msg
from citeproof_judgment.models.catalog import CHECKPOINT, CONFIG, TOKENIZER, Model

# Raise this when graphs change, so that two releases on one machine never run each other's.
_GRAPH_VERSION = 2
# Is called with the number of the model's bytes fetched so far. It may raise to stop the download.
OnProgress = Callable[[int], None]


class ModelStore:
    """Finds, downloads and builds models. With a `folder`, they are read from its subfolders and never downloaded."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder

    def has(self, model: Model) -> bool:
        """Return whether a model can be used without a download."""
        return _built_folder(model).is_dir() or all(self._find_file(model, name) for name in model.digests)

    def prepare(self, model: Model, on_progress: OnProgress) -> Path:
        """Return the folder with a model's graph, configuration and tokenizer, which is built on first use."""
        built = _built_folder(model)
        if built.is_dir():
            return built
        files = self._get_files(model, on_progress)
        try:
            _build(model, files, built)
        except OSError as error:
            problem = msg(
                "The local judge needs {model}, but it can't be prepared in {folder}: {cause}.",
                model=model.name,
                folder=built.parent,
                cause=os_cause(error),
            )
            raise _no_model_error(problem) from None
        return built

    def _find_file(self, model: Model, name: str) -> Path | None:
        """Return one of a model's files if it is on this machine."""
        if self.folder:
            path = self.folder / model.name / name
            return path if path.is_file() else None
        cached = huggingface_hub.try_to_load_from_cache(model.repository, name, revision=model.revision)
        return Path(cached) if isinstance(cached, str) else None

    def _get_files(self, model: Model, on_progress: OnProgress) -> dict[str, Path]:
        """Return a model's files by name, downloading those that are missing and checking every digest."""
        files: dict[str, Path] = {}
        for name in model.digests:
            bytes_before = sum(path.stat().st_size for path in files.values())
            files[name] = self._find_file(model, name) or self._download(model, name, bytes_before, on_progress)
            _check_digest(model, name, files[name])
        return files

    def _download(self, model: Model, name: str, bytes_before: int, on_progress: OnProgress) -> Path:
        if self.folder:
            problem = msg(
                "The local judge needs {model}, but CITEPROOF_MODEL_DIR has no {file} for it. Get it with `{command}`.",
                model=model.name,
                file=name,
                command=f"hf download {model.repository} --revision {model.revision} --local-dir FOLDER/{model.name}",
            )
            raise _no_model_error(problem)

        from tqdm import tqdm

        class ProgressReporter(tqdm):  # type: ignore[type-arg]
            """A progress bar that draws nothing, and calls `on_progress` instead."""

            def __init__(self, *_: Any, initial: int = 0, **__: Any) -> None:
                super().__init__(disable=True, initial=initial)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                on_progress(bytes_before + int(self.n))

        on_progress(bytes_before)
        try:
            path = huggingface_hub.hf_hub_download(
                model.repository, name, revision=model.revision, tqdm_class=ProgressReporter
            )
        except Exception as error:  # the hub's client has no common base for its failures
            problem = msg(
                "The local judge needs {model}, but the model hub did not give it ({cause}). Run "
                "`citeproof models pull` when the hub can be reached, or name a folder with CITEPROOF_MODEL_DIR.",
                model=model.name,
                cause=error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__,
            )
            raise _no_model_error(problem) from None
        return Path(path)


def _built_folder(model: Model) -> Path:
    """Return where a built model is kept: beside the hub's own cache, where users already keep and clear models."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    parts = (model.name, model.short_revision, _GRAPH_VERSION, *model.state_layers)
    return Path(HF_ASSETS_CACHE) / "citeproof" / "-".join(map(str, parts))


def _check_digest(model: Model, name: str, path: Path) -> None:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != model.digests[name]:
        problem = msg(
            "The local judge needs {model}, but {path} is not the file of revision {revision}. "
            "Delete it and fetch it again.",
            model=model.name,
            path=path,
            revision=model.short_revision,
        )
        raise _no_model_error(problem)


def _build(model: Model, files: dict[str, Path], built: Path) -> None:
    """Build a model in a scratch folder and then rename that, so that no process sees a half-built one."""
    from citeproof_judgment.models.architectures import build

    built.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=built.parent, prefix=".building-") as scratch:
        draft = Path(scratch, "model")
        draft.mkdir()
        config = json.loads(files[CONFIG].read_bytes()) | {"state_layers": model.state_layers}
        build(config, files[CHECKPOINT], draft)
        for name in (CONFIG, TOKENIZER):
            shutil.copyfile(files[name], draft / name)
        try:
            draft.rename(built)
        except OSError:
            if not built.is_dir():  # if it is there, another process was quicker
                raise


def _no_model_error(problem: UserMessage) -> FailedPrecondition:
    return FailedPrecondition(problem, reason=ERROR_REASON_NO_MODEL)
