"""Running the built models. Calls block, and belong on a thread."""

import json
import math
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from citeproof_judgment.models.catalog import CONFIG, GRAPH_FILE, TOKENIZER

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
import onnxruntime

Floats = NDArray[np.float32]
# The opening bracket of a tokenizer's special token, such as [SEP] or </s>.
_SPECIAL_TOKEN_OPENING = re.compile(r"\[(?=(?:SEP|CLS|PAD|MASK|UNK)\])|<(?=(?:/?s|pad|mask|unk|extra_id_\d+)>)")
_MAX_HYPOTHESIS_TOKENS = 300
_MAX_T5_PREMISE_TOKENS = 640
_MAX_T5_HYPOTHESIS_CHARACTERS = 1200
# A form of question that Flan-T5 was trained on, and the word that opens each reply.
_T5_QUESTION = ' Based on the paragraph above can we conclude that "{}"? OPTIONS: - Yes - It\'s impossible to say - No'
_T5_REPLIES = {"entailment": "Yes", "neutral": "It", "contradiction": "No"}
# The length that the embedding model was trained on.
_MAX_EMBEDDED_TOKENS = 128
_MAX_QUESTION_TOKENS = 96
_MAX_RANKED_TOKENS = 320
_MAX_PIECE_TOKENS = 256


class Inference(NamedTuple):
    """What a model makes of a hypothesis, given a premise."""

    # Log-odds, each against the other readings. A model that knows no contradiction gives minus infinity for it.
    entailment: float
    contradiction: float


class _Network:
    def __init__(self, folder: Path, threads: int) -> None:
        self._config = json.loads((folder / CONFIG).read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Each input has its own length, so a plan per shape would only pile up.
        options.enable_mem_pattern = False
        # Idle threads would spin, and take the cores that the other models and services need.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])

    def tokens(self, text: str) -> list[int]:
        """Return a text's tokens between the opening and closing tokens. A "[SEP]" in the text stays plain text."""
        escaped = _SPECIAL_TOKEN_OPENING.sub(r"\g<0> ", unicodedata.normalize("NFKC", text))
        return list(self._tokenizer.encode(escaped, padding=None, truncation=None).ids)

    def _run(self, inputs: dict[str, NDArray[Any]]) -> list[Floats]:
        return [np.asarray(output, dtype=np.float32) for output in self._session.run(None, inputs)]


class Classifier(_Network):
    """Tells whether a premise entails a hypothesis."""

    def infer(self, premise: str, hypothesis: str) -> Inference:
        is_prompted = self._config["model_type"] == "t5"
        logits = self._ask(premise, hypothesis) if is_prompted else self._classify(premise, hypothesis)

        def log_odds(label: str) -> float:
            others = [logit for other, logit in logits.items() if other != label]
            return float(logits.get(label, -math.inf) - np.logaddexp.reduce(others))

        return Inference(log_odds("entailment"), log_odds("contradiction"))

    def read(self, first: Sequence[str], second: Sequence[str]) -> Floats:
        """Read a pair of texts that are given in pieces, and return each piece's mean token state.

        Only a model with `state_layers` can do this.
        """
        opening, separator = self.tokens("")
        tokens = [opening]
        ranges = []
        for pieces in (first, second):
            for piece in pieces:
                start = len(tokens)
                tokens += self.tokens(piece)[1:-1][:_MAX_PIECE_TOKENS]
                # A piece with no tokens takes the state of the token after it.
                ranges.append(slice(start, max(len(tokens), start + 1)))
            tokens.append(separator)
        inputs = {"tokens": np.array(tokens, dtype=np.int64), **relative_positions(len(tokens), self._config)}
        _, states = self._run(inputs)
        return np.stack([states[piece_range].mean(axis=0) for piece_range in ranges])

    def _classify(self, premise: str, hypothesis: str) -> dict[str, float]:
        *premise_tokens, separator = self.tokens(premise)
        hypothesis_tokens = [*self.tokens(hypothesis)[1:-1][:_MAX_HYPOTHESIS_TOKENS], separator]
        room = self._config["max_position_embeddings"] - len(hypothesis_tokens) - 1
        tokens = np.array([*premise_tokens[:room], separator, *hypothesis_tokens], dtype=np.int64)
        [logits] = self._run({"tokens": tokens, **relative_positions(len(tokens), self._config)})[0]
        return {label.lower(): logits[int(index)] for index, label in self._config["id2label"].items()}

    def _ask(self, premise: str, hypothesis: str) -> dict[str, float]:
        question = _T5_QUESTION.format(hypothesis[:_MAX_T5_HYPOTHESIS_CHARACTERS])
        tokens = [*self.tokens(premise)[:-1][:_MAX_T5_PREMISE_TOKENS], *self.tokens(question)]
        inputs: dict[str, NDArray[Any]] = {
            "tokens": np.array(tokens, dtype=np.int64),
            "buckets": _t5_buckets(len(tokens), self._config),
            "choices": np.array([self.tokens(word)[0] for word in _T5_REPLIES.values()], dtype=np.int64),
        }
        [logits] = self._run(inputs)[0]
        return dict(zip(_T5_REPLIES, logits, strict=True))


def _t5_buckets(length: int, config: dict[str, Any]) -> NDArray[np.int32]:
    """Return T5's bucket for each pair of tokens: one for each short distance, and wider ones further off."""
    per_direction = config["relative_attention_num_buckets"] // 2
    exact = per_direction // 2
    offsets = np.arange(1 - length, length)
    reach = np.log2(np.maximum(np.abs(offsets), exact) / exact)
    far = exact + (reach / math.log2(config["relative_attention_max_distance"] / exact) * exact).astype(int)
    buckets = np.where(np.abs(offsets) < exact, np.abs(offsets), np.minimum(far, per_direction - 1))
    buckets[offsets > 0] += per_direction
    places = np.arange(length)
    return np.asarray(buckets[places - places[:, None] + length - 1], dtype=np.int32)


def relative_positions(length: int, config: dict[str, Any]) -> dict[str, NDArray[Any]]:
    """Return DeBERTa's bucket for each pair of tokens, counted from the `first` that this length reaches."""
    span = config["position_buckets"]
    middle = span // 2
    distances = np.arange(1 - length, length)
    reach = np.log(np.maximum(np.abs(distances), middle) / middle)
    far = np.ceil(reach / math.log((config["max_position_embeddings"] - 1) / middle) * (middle - 1)) + middle
    near_or_far = np.where(np.abs(distances) <= middle, distances, far * np.sign(distances))
    buckets = np.clip(near_or_far + span, 0, 2 * span - 1).astype(np.int32)
    places = np.arange(length)
    return {
        "buckets": (buckets - buckets[0])[places[:, None] - places + length - 1],
        "first": buckets[:1].astype(np.int64),
        "last": buckets[-1:].astype(np.int64) + 1,
    }


class Encoder(_Network):
    """Turns texts into vectors, which are close for texts of like meaning."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a unit vector for each text. Texts are padded to the longest, so like lengths run fastest."""
        rows = []
        for text in texts:
            *tokens, closing = self.tokens(text)
            rows.append([*tokens[: _MAX_EMBEDDED_TOKENS - 1], closing])
        return self._run(_pad_batch(rows))[0]


class Ranker(_Network):
    """Tells how well texts answer a question."""

    def rank(self, question: str, texts: Sequence[str]) -> Floats:
        """Return the log-odds that each text answers the question."""
        *question_tokens, separator = self.tokens(question)
        opening = [*question_tokens[:_MAX_QUESTION_TOKENS], separator, separator]
        rows = [[*opening, *self.tokens(text)[1:-1][:_MAX_RANKED_TOKENS], separator] for text in texts]
        return self._run(_pad_batch(rows, first_place=self._config["pad_token_id"] + 1))[0][:, 0]


def _pad_batch(rows: Sequence[Sequence[int]], first_place: int = 0) -> dict[str, NDArray[Any]]:
    """Return a network's inputs for rows of tokens, padded to one length."""
    tokens = np.zeros((len(rows), max(map(len, rows))), dtype=np.int64)
    mask = np.zeros(tokens.shape, dtype=np.float32)
    for index, row in enumerate(rows):
        tokens[index, : len(row)] = row
        mask[index, : len(row)] = 1
    return {"tokens": tokens, "mask": mask, "places": np.arange(tokens.shape[1], dtype=np.int64) + first_place}
