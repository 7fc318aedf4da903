"""The models that the embedded stack knows how to fetch and prompt."""

from dataclasses import dataclass

# Every turn is rendered the same way wherever it stands, so a longer conversation starts with the
# tokens of a shorter one and the server's prefix cache holds.
_CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
# Qwen3 and SmolLM3 answer at once when their turn opens with an empty thought.
_EMPTY_THOUGHT = "<think>\n\n</think>\n"

GIB = 2**30


@dataclass(frozen=True)
class Recipe:
    repo: str
    name: str
    weights: tuple[str, ...]
    """The files in `repo`: one GGUF to use as it is, or safetensors to convert."""
    template: str
    context_tokens: int
    memory_bytes: int
    """Weights, context and working space."""
    starter: bool


QWEN = Recipe(
    repo="Qwen/Qwen3-4B-GGUF",
    name="qwen3-4b",
    weights=("Qwen3-4B-Q4_K_M.gguf",),
    template=_CHATML + _EMPTY_THOUGHT + "\n",
    context_tokens=4096,
    memory_bytes=5 * GIB,
    starter=False,
)
SMOLLM3 = Recipe(
    repo="HuggingFaceTB/SmolLM3-3B",
    name="smollm3-3b",
    weights=("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"),
    template=_CHATML + _EMPTY_THOUGHT,
    context_tokens=4096,
    memory_bytes=9 * GIB // 2,
    starter=False,
)
STARTER = Recipe(
    repo="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    name="smollm2-1.7b-instruct",
    weights=("model.safetensors",),
    template=_CHATML,
    context_tokens=4096,
    memory_bytes=3 * GIB,
    starter=True,
)
TINY = Recipe(
    repo="HuggingFaceTB/SmolLM2-135M-Instruct",
    name="smollm2-135m-instruct",
    weights=("model.safetensors",),
    template=_CHATML,
    context_tokens=4096,
    memory_bytes=GIB // 2,
    starter=True,
)

CATALOGUE = {recipe.repo: recipe for recipe in (QWEN, SMOLLM3, STARTER, TINY)}
BEST_FIRST = (QWEN, SMOLLM3, STARTER)
