"""`venire escalations` and `venire show`: an operator lists, reads and resolves."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from venire.cli.labels.output import print_truth, truth_json
from venire.cli.options import AsJson, Dir, Full, Save, save_certificate
from venire.cli.rounds.output import decision_json, print_decision, print_query, print_resolution
from venire.cli.terminal import print_json, printable, say
from venire.errors import BadInputError
from venire.periods import utc_text
from venire_client import Escalation, Result
from venire_client.shared import result_of

if TYPE_CHECKING:
    from venire.attest.check import Checked
    from venire.remote.operator import Operator

T = TypeVar("T")
RoundId = Annotated[str, typer.Argument(metavar="ROUND", help="A round's id, or the start of it.")]
Who = Annotated[
    str | None,
    typer.Option(
        "--operator", envvar="VENIRE_OPERATOR", help="An operator's name in the cluster, or their folder."
    ),
]

app = typer.Typer(no_args_is_help=True, help="List, read and resolve escalations, or ask them again.")


def operate(folder: Path | None, who: str | None, work: Callable[["Operator"], Awaitable[T]]) -> T:
    from venire.remote.operator import Operator

    async def run() -> T:
        async with Operator(operator_config(folder, who)) as operator:
            return await work(operator)

    return asyncio.run(run())


def result_from(checked: "Checked") -> Result:
    from venire.wire.rounds import decision_message

    return result_of(decision_message(checked))


@app.command("list")
def list_escalations(
    include_resolved: Annotated[bool, typer.Option("--all", help="The resolved ones too.")] = False,
    as_json: AsJson = False,
    who: Who = None,
    folder: Dir = None,
) -> None:
    """List the open escalations, oldest first."""
    found = operate(folder, who, lambda operator: operator.escalations(include_resolved=include_resolved))
    if as_json:
        keys = ("caller", "panel", "reason", "question", "decided_at", "open", "expires_at")
        print_json(
            [
                {"id": item.round_id, "awaited": list(item.awaited)}
                | {key: getattr(item, key) for key in keys}
                for item in found
            ]
        )
        return
    for item in found:
        state = f"open for {_age(item.decided_at)}" if item.open else "closed"
        state += f", waits for {', '.join(item.awaited)} to come back" if item.awaited else ""
        state += f", expires at {utc_text(item.expires_at)}" if item.expires_at else ""
        say(
            f"{item.round_id[:12]}  {item.reason}, {state}, asked by {item.caller} of panel {item.panel}",
            "bold",
        )
        say(f"  {printable(item.question)}")
    if not found:
        say("No escalations." if include_resolved else "No open escalations.")


@app.command()
def show(
    round_id: RoundId,
    certificate: Save = None,
    full: Full = False,
    as_json: AsJson = False,
    who: Who = None,
    folder: Dir = None,
) -> None:
    """Show a recorded round, whatever its outcome."""
    stored = operate(folder, who, lambda operator: operator.labelled_round(round_id))
    result = result_from(stored.checked)
    if as_json:
        print_json(decision_json(result) | truth_json(stored))
    else:
        print_query(result, full=full)
        print_decision(result, full=full)
        print_truth(stored)
    if certificate:
        save_certificate(certificate, result.certificate)


@app.command()
def resolve(
    round_id: RoundId,
    answer: Annotated[str | None, typer.Option(help="The answer. For a claim, supported or refuted.")] = None,
    reject: Annotated[
        bool, typer.Option("--reject", help="Give no answer. The agent must not go on.")
    ] = False,
    note: Annotated[str, typer.Option(help="For the agent and the record.")] = "",
    as_json: AsJson = False,
    who: Who = None,
    folder: Dir = None,
) -> None:
    """Sign an answer or a rejection. An agent that is waiting gets it at once."""
    if (answer is not None) == reject:
        raise BadInputError("Give either --answer or --reject.")

    async def work(operator: "Operator") -> "Checked":
        return await operator.resolve(await operator.round(round_id), answer, note)

    result = result_from(operate(folder, who, work))
    if as_json:
        print_json(decision_json(result))
    elif isinstance(result, Escalation) and result.resolution is not None:
        print_resolution(result.resolution)


def operator_config(folder: Path | None, who: str | None) -> Path:
    from venire.attest.roster import Role
    from venire.cluster.layout import find_cluster

    if who and (own := Path(who) / "operator.toml").is_file():
        return own
    layout = find_cluster(folder)
    present = layout.present(Role.OPERATOR)
    if who in present or (who is None and len(present) == 1):
        return layout.config(Role.OPERATOR, who or present[0])
    raise BadInputError(
        f"Say who you are with --operator. {layout.root.absolute()} has the keys of: "
        f"{', '.join(present) or 'nobody'}."
    )


def _age(since: float) -> str:
    seconds = max(0, int(time.time() - since))
    size, unit = next(
        (size, unit)
        for size, unit in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
        if seconds >= size or size == 1
    )
    return f"{seconds // size} {unit}"
