"""LangExtract on contracts: reads a job from standard input, and prints a line of JSON for each contract."""

import json
import sys
from typing import Any

import langextract as lx
from langextract.prompt_validation import PromptValidationLevel
from langextract.providers.ollama import OllamaLanguageModel

PROMPT = (
    "From this part of a contract, extract each party that signs it, the date on which it was signed or made,"
    " and the state or country whose law governs it. Use the exact text. Extract nothing else."
)
EXAMPLE = lx.data.ExampleData(
    text=(
        "This Agreement is made on May 4, 2011 between Kite Freight Ltd. (the Carrier) and Ann Lee."
        " Fees are due on June 1, 2011. It is governed by the laws of Ontario."
    ),
    extractions=[
        lx.data.Extraction("signed_date", "May 4, 2011"),
        lx.data.Extraction("party", "Kite Freight Ltd."),
        lx.data.Extraction("party", "Ann Lee"),
        lx.data.Extraction("governing_law", "Ontario"),
    ],
)
SILENT_EXAMPLE = lx.data.ExampleData(text="The Carrier shall keep the goods insured.", extractions=[])
# Its default of 1,000 would take six times the calls, each with its own guess at the parties.
CHUNK_CHARACTERS = 6000


class CountingModel(OllamaLanguageModel):
    tokens = 0

    def _post_ollama_json(self, *arguments: Any, **options: Any) -> Any:
        reply = super()._post_ollama_json(*arguments, **options)
        self.tokens += reply["prompt_eval_count"] + reply["eval_count"]
        return reply


def main() -> None:
    job = json.load(sys.stdin)
    model = CountingModel(
        job["model"], job["url"], timeout=7200, num_ctx=4096, keep_alive=-1, max_output_tokens=300
    )
    for text in job["texts"]:
        model.tokens = 0
        found = lx.extract(
            text,
            PROMPT,
            [EXAMPLE, SILENT_EXAMPLE],
            model=model,
            temperature=0,
            max_char_buffer=CHUNK_CHARACTERS,
            max_workers=1,
            use_schema_constraints=False,
            resolver_params={"suppress_parse_errors": True},
            prompt_validation_level=PromptValidationLevel.OFF,  # it fails on an example with no extractions
            show_progress=False,
        )
        # As in the cortex, a value counts only if it is found in the text.
        facts = [
            [each.extraction_class, each.extraction_text] for each in found.extractions if each.char_interval
        ]
        print(json.dumps({"facts": facts, "tokens": model.tokens}), flush=True)


if __name__ == "__main__":
    main()
