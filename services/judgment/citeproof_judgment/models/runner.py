"""The models as the service uses them: fetched when first needed, and run one pass at a time."""

import asyncio
import logging
import os
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from citeproof.gateway.v1.judgment_pb2 import LocalModel
from citeproof_common.messages import set_message
from citeproof_common.runtime.workspaces import FairThread
from citeproof_judgment.models.catalog import EMBEDDING, FOR_BRANDS, FOR_JUDGING, MODELS, MULTILINGUAL, RANKING, Model
from citeproof_judgment.models.runtime import Classifier, Encoder, Floats, Inference, Ranker
from citeproof_judgment.models.store import ModelStore

NetworkT = TypeVar("NetworkT", Classifier, Encoder, Ranker)
# More threads than this make one pass no faster.
_MAX_THREADS = 8
_CACHED_INFERENCES = 2048
_CACHED_BATCHES = 128
_REPORT_SECONDS = 0.25
_log = logging.getLogger(__name__)


class ModelRunner:
    """Runs the models on one thread.

    Workspaces take turns, pass by pass. Each caller has at most one pass waiting, so within a workspace a short
    judgment takes turns with a long one.
    """

    def __init__(self, store: ModelStore, threads: int = 0) -> None:
        self._store = store
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._threads = threads or min(cores, _MAX_THREADS)
        self._passes = FairThread("passes")
        # Loading has its own threads, so that a download holds up only those who need it.
        self._loading = {model: ThreadPoolExecutor(1, thread_name_prefix="loading") for model in MODELS}
        self._classifiers: dict[Model, Classifier] = {}
        self._encoders: dict[Model, Encoder] = {}
        self._rankers: dict[Model, Ranker] = {}
        self._fetched_bytes = dict.fromkeys(MODELS, 0)
        self._closed = threading.Event()
        # Results are cached, since engines repeat one another, and later steps repeat earlier ones.
        self._infer = lru_cache(_CACHED_INFERENCES)(Classifier.infer)
        self._embed = lru_cache(_CACHED_BATCHES)(Encoder.embed)
        self._rank = lru_cache(_CACHED_BATCHES)(Ranker.rank)

    def close(self) -> None:
        self._closed.set()
        self._passes.close()
        for executor in self._loading.values():
            executor.shutdown(wait=False, cancel_futures=True)

    def can_judge(self) -> bool:
        """Return whether the local judge can run without a download."""
        return all(map(self._store.has, FOR_JUDGING))

    def can_find_brands(self) -> bool:
        """Return whether brands can be found without a download."""
        return all(map(self._store.has, FOR_BRANDS))

    async def infer(self, model: Model, premise: str, hypothesis: str) -> Inference:
        classifier = await self._load(model, Classifier, self._classifiers)
        return await self._passes.run(lambda: self._infer(classifier, premise, hypothesis))

    async def read(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """Return a vector for each piece of a pair of texts, which tells what the piece means where it stands."""
        classifier = await self._load(MULTILINGUAL, Classifier, self._classifiers)
        return await self._passes.run(lambda: classifier.read(first, second))

    async def embed(self, texts: Sequence[str]) -> Floats:
        encoder = await self._load(EMBEDDING, Encoder, self._encoders)
        return await self._passes.run(lambda: self._embed(encoder, tuple(texts)))

    async def rank(self, question: str, texts: Sequence[str]) -> Floats:
        ranker = await self._load(RANKING, Ranker, self._rankers)
        return await self._passes.run(lambda: self._rank(ranker, question, tuple(texts)))

    async def pull(self) -> AsyncIterator[LocalModel]:
        """Download and build every model, and yield each model's progress until it is ready."""
        for model in MODELS:
            prepared = asyncio.wrap_future(self._loading[model].submit(self._prepare, model, lambda _: None))
            while True:
                await asyncio.wait([prepared], timeout=_REPORT_SECONDS)
                if prepared.done():
                    break
                yield _describe(model, self._fetched_bytes[model], ready=False)
            prepared.result()
            yield _describe(model, model.download_bytes, ready=True)

    async def _load(self, model: Model, kind: type[NetworkT], loaded: dict[Model, NetworkT]) -> NetworkT:
        """Return a model's network from `loaded`, loading it on first use."""

        def load() -> None:
            if model not in loaded:
                loaded[model] = kind(self._prepare(model, _log.warning), self._threads)

        if model not in loaded:
            await asyncio.wrap_future(self._loading[model].submit(load))
        return loaded[model]

    def _prepare(self, model: Model, log: Callable[[str], None]) -> Path:
        """Return a model's built folder, and log each tenth of its download."""
        logged_tenths = -1

        def on_progress(fetched: int) -> None:
            nonlocal logged_tenths
            if self._closed.is_set():
                raise InterruptedError
            self._fetched_bytes[model] = fetched
            tenths = 10 * fetched // model.download_bytes
            if tenths > logged_tenths:
                logged_tenths = tenths
                log(f"Fetching {model.name} ({model.download_bytes / 1e6:.0f} MB, once): {10 * tenths}%")

        return self._store.prepare(model, on_progress)


def _describe(model: Model, fetched: int, *, ready: bool) -> LocalModel:
    description = LocalModel(
        name=model.repository,
        revision=model.revision,
        size_bytes=model.download_bytes,
        fetched_bytes=fetched,
        ready=ready,
    )
    set_message(description, "purpose", model.purpose)
    return description
