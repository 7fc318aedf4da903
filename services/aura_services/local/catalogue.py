"""The models that the embedded stack knows how to fetch and prompt."""

from dataclasses import dataclass

# Every turn is rendered the same way wherever it stands, so a longer conversation starts with the
# tokens of a shorter one and the server's prefix cache holds.
_CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)
# Qwen3 answers at once when its turn opens with an empty thought.
_CHATML_WITHOUT_THINKING = _CHATML + "<think>\n\n</think>\n\n"

GIB = 2**30


@dataclass(frozen=True)
class Recipe:
    repo: str
    name: str
    weights: str
    """The file in `repo`: GGUF to use as it is, or safetensors to convert."""
    template: str
    context_tokens: int
    memory_bytes: int
    """Weights, context and working space."""
    starter: bool


QWEN = Recipe(
    repo="Qwen/Qwen3-4B-GGUF",
    name="qwen3-4b",
    weights="Qwen3-4B-Q4_K_M.gguf",
    template=_CHATML_WITHOUT_THINKING,
    context_tokens=8192,
    memory_bytes=5 * GIB,
    starter=False,
)
STARTER = Recipe(
    repo="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    name="smollm2-1.7b-instruct",
    weights="model.safetensors",
    template=_CHATML,
    context_tokens=4096,
    memory_bytes=3 * GIB,
    starter=True,
)
TINY = Recipe(
    repo="HuggingFaceTB/SmolLM2-135M-Instruct",
    name="smollm2-135m-instruct",
    weights="model.safetensors",
    template=_CHATML,
    context_tokens=4096,
    memory_bytes=GIB // 2,
    starter=True,
)

CATALOGUE = {recipe.repo: recipe for recipe in (QWEN, STARTER, TINY)}
BEST_FIRST = (QWEN, STARTER)
