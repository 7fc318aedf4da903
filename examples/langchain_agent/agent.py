"""A LangChain agent whose memory is a cortex. It needs only the light client.

pip install ./client -r examples/langchain_agent/requirements.txt
export AURA_URL=… AURA_TOKEN=… OPENAI_API_KEY=…
python examples/langchain_agent/agent.py openai:MODEL "What is the rent under Lease 9?"
"""

import os
import sys

from langchain.agents import create_agent
from langchain.tools import tool

from aura import Cortex

cortex = Cortex(os.environ.get("AURA_CORTEX", "default"))


@tool
def look_up(subject: str, predicate: str) -> str:
    """What is believed about a subject, and who says so. A disputed belief has several values."""
    belief = cortex.belief(subject, predicate, after="head")
    sides = [f"{side.value} (says {side.claims[0].origin})" for side in belief.values]
    return f"{belief.status}: {'; '.join(sides)}"


@tool
def remember(subject: str, predicate: str, value: str) -> str:
    """Record a fact that the user has stated."""
    cortex.send(origin="chat:user", claims=[{"subject": subject, "predicate": predicate, "value": value}])
    return "recorded"


model, question = sys.argv[1:]
agent = create_agent(model, [look_up, remember], system_prompt="If sources disagree, name every side.")
print(agent.invoke({"messages": [{"role": "user", "content": question}]})["messages"][-1].text)
