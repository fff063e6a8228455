"""An ordinary A2A agent, which knows nothing of Venire: python -m examples.integrations.a2a_agent PORT"""

import sys

import uvicorn
from a2a.helpers import new_task_from_user_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from starlette.applications import Starlette

HANDBOOK = {"refund window": "30 days", "restocking fee": "5%"}


class Handbook(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message
        task = new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        found = [fact for topic, fact in HANDBOOK.items() if topic in context.get_user_input()]
        if len(found) == 1:
            await updater.add_artifact([new_text_part(found[0])])
            await updater.complete()
        else:
            await updater.reject()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        await TaskUpdater(event_queue, context.task_id or "", context.context_id or "").cancel()


def application(url: str) -> Starlette:
    about = "Answers from the shop's handbook."
    card = AgentCard(
        name="handbook",
        description=about,
        version="1",
        supported_interfaces=[AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")],
        capabilities=AgentCapabilities(streaming=True),
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain"],
        skills=[AgentSkill(id="look-up", name="Look up", description=about, tags=["refunds"])],
    )
    handler = DefaultRequestHandler(Handbook(), InMemoryTaskStore(), card)
    return Starlette(routes=[*create_agent_card_routes(card), *create_jsonrpc_routes(handler, "/")])


if __name__ == "__main__":
    port = int(sys.argv[1])
    uvicorn.run(application(f"http://127.0.0.1:{port}/"), host="127.0.0.1", port=port)
