"""A graph that verifies before it refunds: python -m examples.integrations.langgraph_refund MEMBER_FOLDER"""

import sys
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_store
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command

from venire.langgraph import VenireStore, verify_node
from venire_client import Client


class State(TypedDict, total=False):
    order: dict[str, Any]
    supported: bool


def refund(state: State) -> None:
    get_store().put(("refunds",), state["order"]["id"], {"amount": state["order"]["amount"]})


def main(folder: str) -> None:
    with Client(folder) as venire:
        check = verify_node(
            venire,
            lambda state: f"Order {state['order']['id']} may be refunded.",
            evidence=lambda state: {"order": state["order"]},
        )
        builder = StateGraph(State).add_node("check", check).add_node("refund", refund)
        builder.add_edge(START, "check")
        builder.add_conditional_edges("check", lambda state: "refund" if state["supported"] else END)
        store = VenireStore(venire)
        graph = builder.compile(checkpointer=InMemorySaver(), store=store)

        thread: RunnableConfig = {"configurable": {"thread_id": "A17"}}
        result = graph.invoke({"order": {"id": "A17", "amount": 40, "age_days": 12}}, thread)
        while "__interrupt__" in result:
            waiting = result["__interrupt__"][0].value
            print("Waiting for an operator on round", waiting["round_id"], flush=True)
            venire.wait_for_resolution(waiting["request_id"])
            result = graph.invoke(Command(resume=True), thread)
        print("Refunds:", {item.key: item.value for item in store.search(("refunds",))})


if __name__ == "__main__":
    main(sys.argv[1])
