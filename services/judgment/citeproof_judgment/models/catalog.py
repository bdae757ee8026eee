"""The models, pinned by revision and by the digests of their files."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from citeproof_common.messages import UserMessage, msg

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
CHECKPOINT = "model.safetensors"
# What is built from the checkpoint.
GRAPH_FILE = "model.onnx"


@dataclass(frozen=True, kw_only=True)
class Model:
    repository: str
    revision: str
    purpose: UserMessage
    download_bytes: int
    # SHA-256, by file name.
    digests: Mapping[str, str] = field(hash=False)
    # The layers, counted from 1, whose token states the graph gives besides its verdict.
    state_layers: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def short_revision(self) -> str:
        return self.revision[:12]


ENGLISH_QUICK = Model(
    repository="MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    revision="8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    purpose=msg("It judges English."),
    download_bytes=377_529_570,
    digests={
        CONFIG: "a1c8011b852ae46d6ac26160d358fa595861d261352885f8f7bfcd2811030d9f",
        TOKENIZER: "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202",
        CHECKPOINT: "6e8f2af78c828dcbd5243aac40fb87430376f0b8a9c288f4993df3ea3558d557",
    },
)
ENGLISH = Model(
    repository="google/flan-t5-large",
    revision="0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    purpose=msg("It decides the hard cases in English."),
    download_bytes=3_135_093_530,
    digests={
        CONFIG: "bfa5beeb5a4630a97f043f071b9b5d858c842604cff5db874680f33b56090c8c",
        TOKENIZER: "fe2ebbbbde2985be723e0ce18217853e4020c5e9d35bd07be2c27ab9d3ead57a",
        CHECKPOINT: "a9dd06ce490f139af36e9eb77dd3758b4fd07a08a73d5a1abe5ff2591e2d388e",
    },
)
MULTILINGUAL = Model(
    repository="MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
    revision="8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c",
    purpose=msg("It judges Korean and other languages."),
    download_bytes=573_984_508,
    digests={
        CONFIG: "4e4430c95100d613df80fa01276f231931e1b535557cf62fbb3cc50323e50cca",
        TOKENIZER: "3aca3ce69a0a35aeb144a52c4f1d41c4246b8785f8f398315cc8fb6b24057810",
        CHECKPOINT: "65af59b1ff4450b09ecbf13ca35c840dbf038b26ff8e10e5ea89ca724828ed1e",
    },
    state_layers=(8, 10),
)
SECOND_OPINION = Model(
    repository="MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision="b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    purpose=msg("It gives a second opinion."),
    download_bytes=573_969_290,
    digests={
        CONFIG: "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b",
        TOKENIZER: "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
        CHECKPOINT: "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    },
)
EMBEDDING = Model(
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    purpose=msg("It finds passages by meaning."),
    download_bytes=479_723_763,
    digests={
        CONFIG: "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        CHECKPOINT: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
RANKING = Model(
    repository="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    revision="1427fd652930e4ba29e8149678df786c240d8825",
    purpose=msg("It tells which sentences answer a question."),
    download_bytes=487_676_249,
    digests={
        CONFIG: "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
        TOKENIZER: "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
        CHECKPOINT: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
    },
)
FOR_JUDGING = (EMBEDDING, ENGLISH_QUICK, ENGLISH, MULTILINGUAL, SECOND_OPINION)
FOR_BRANDS = (MULTILINGUAL,)
MODELS = (*FOR_JUDGING, RANKING)
