"""The rules, run by promtool on series of two replicas. Each case has a firing and a quiet deployment."""

import json
import subprocess

import pytest

from tests.support.metrics import RULES_FILE, page, rules
from tests.support.programs import program
from tests.support.swarm import fresh

pytestmark = pytest.mark.full

DAY_S = 86_400
COORDINATOR, SIDECAR = 'venire_info role="coordinator",id="coordinator"', 'venire_info role="member",id="a"'
OWN, AUTHORITY = (
    f'venire_certificate_expiry_timestamp_seconds id="a",certificate="{name}"'
    for name in ("own", "authority")
)
ESCALATED, AGREED, SHADOW = (
    f'venire_rounds_total panel="p",outcome="{outcome}",shadow="{shadow}"'
    for outcome, shadow in (("escalated", "false"), ("consensus", "false"), ("escalated", "true"))
)
FAST, SLOW, ALL = (f'venire_stage_seconds_bucket stage="round",le="{le}"' for le in ("30", "120", "+Inf"))
GONE = "1x5 stale"


def steady(value):
    return f"{value}x90"


def rising(per_minute):
    return f"0+{per_minute}x90"


def both(values):
    return values, values


# For each alert: its labels, the series that must fire it, and those that must not. A series has its values
# on each replica. Where it can be, the quiet case is one that the wrong aggregation would fire on.
CASES = {
    "VenireNoCoordinator": ({}, {COORDINATOR: both(GONE)}, {COORDINATOR: (GONE, steady(1))}),
    "VenireProcessDown": (
        {"id": "a", "job": "hit", "instance": "0"},
        {SIDECAR: (GONE, steady(1)), "up": ("1x5 0x85", steady(1))},
        {"up": both(steady(0))},
    ),
    "VenireStoreDown": (
        {},
        {"venire_store_up": both(steady(0))},
        {"venire_store_up": (steady(0), steady(1))},
    ),
    "VenireReplicaLostStore": (
        {"job": "hit", "instance": "0"},
        {"venire_store_up": (steady(0), steady(1))},
        {"venire_store_up": both(steady(0))},
    ),
    "VenireCallsFailing": (
        {"method": "Decide"},
        {
            'venire_calls_total method="Decide",code="UNAVAILABLE"': (rising(20),),
            'venire_calls_total method="Decide",code="OK"': both(rising(100)),
        },
        {
            'venire_calls_total method="Decide",code="UNAVAILABLE"': (rising(1),),
            'venire_calls_total method="Decide",code="INVALID_ARGUMENT"': both(rising(100)),
        },
    ),
    "VenireOverloaded": (
        {},
        {'venire_overload_refusals_total limit="capacity"': both(rising(1))},
        {'venire_overload_refusals_total limit="capacity"': ("0x76 9x14",)},
    ),
    "VenireBudgetSpent": (
        {},
        {'venire_overload_refusals_total limit="budget"': ("0x75 1x15", steady(0))},
        {'venire_overload_refusals_total limit="budget"': ("7x75 0x15", steady(4))},
    ),
    "VenireSidecarMemoryHigh": (
        {"job": "hit", "instance": "0"},
        {"process_resident_memory_bytes": (steady(3e8), steady(8e7)), SIDECAR: both(steady(1))},
        {"process_resident_memory_bytes": (steady(2e9),), COORDINATOR: (steady(1),)},
    ),
    "VenireCertificateExpiring": (
        {"id": "a"},
        {OWN: (steady(13 * DAY_S), steady(90 * DAY_S))},
        {OWN: both(steady(15 * DAY_S))},
    ),
    "VenireCertificateAboutToExpire": ({"id": "a"}, {OWN: both(steady(DAY_S))}, {OWN: (steady(3 * DAY_S),)}),
    "VenireAuthorityExpiring": (
        {},
        {AUTHORITY: both(steady(29 * DAY_S))},
        {AUTHORITY: both(steady(31 * DAY_S)), OWN: (steady(DAY_S),)},
    ),
    "VenireEscalationsHigh": (
        {"panel": "p"},
        {ESCALATED: both(rising(0.2)), AGREED: both(rising(0.3))},
        {ESCALATED: (rising(2), steady(0)), AGREED: (rising(1), rising(9)), SHADOW: both(rising(50))},
    ),
    "VenireEscalationBacklog": (
        {"panel": "p"},
        {'venire_escalations_open panel="p"': both(steady(51))},
        {
            'venire_escalations_open panel="p"': both(steady(130)),
            'venire_escalations_awaiting_members panel="p"': both(steady(100)),
        },
    ),
    "VenireEscalationWaiting": (
        {"panel": "p"},
        {'venire_escalation_oldest_age_seconds panel="p"': both("14000+60x90")},
        {'venire_escalation_oldest_age_seconds panel="p"': both("5000+60x90")},
    ),
    "VenireRoundsSlow": (
        {},
        {FAST: both(rising(5)), SLOW: both(rising(10)), ALL: both(rising(10))},
        {FAST: (steady(0), rising(99)), SLOW: (rising(1), rising(99)), ALL: (rising(1), rising(99))},
    ),
    "VenireMemberFailing": (
        {"member": "a"},
        {
            'venire_ballots_total member="a",result="unreachable"': both(rising(1)),
            'venire_ballots_total member="a",result="agent_failed"': both(rising(2)),
            'venire_ballots_total member="a",result="agreed"': both(rising(2)),
        },
        {
            'venire_ballots_total member="a",result="timed_out"': (rising(3), steady(0)),
            'venire_ballots_total member="a",result="dissented"': (steady(0), rising(9)),
        },
    ),
    "VenireAgentAbsent": (
        {"id": "a"},
        {"venire_agent_streams": both(steady(0)), f'{SIDECAR},votes="true"': both(steady(1))},
        {"venire_agent_streams": both(steady(0)), f'{SIDECAR},votes="false"': both(steady(1))},
    ),
    "VenireIncidentUnderWay": (
        {},
        {
            'venire_incidents phase="contained"': both(steady(1)),
            'venire_incidents phase="open"': (steady(0),),
        },
        {'venire_incidents phase="closed"': both(steady(4))},
    ),
    "VenireMemoryFrozen": (
        {},
        {"venire_memory_frozen_namespaces": both(steady(1))},
        {"venire_memory_frozen_namespaces": both("1x30 0x60")},
    ),
    "VenireContainmentSlow": (
        {},
        {'venire_incident_time_seconds to="contain",statistic="mean"': both(steady(700))},
        {'venire_incident_time_seconds to="contain",statistic="mean"': both(steady(400))},
    ),
    "VenireFalseAlarms": (
        {},
        {"venire_false_alarms": ("10x20 stale", "_x30 13x60")},
        {"venire_false_alarms": both("10x30 12x60")},
    ),
    "VenireQuarantinedReads": (
        {},
        {'venire_quarantined_reads_total by="recall"': both(rising(4))},
        {'venire_quarantined_reads_total by="recall"': both(rising(3))},
    ),
    "VenireWritesRefused": (
        {},
        {'venire_memory_writes_total result="invalid"': both(rising(1))},
        {'venire_memory_writes_total result="accepted"': both(rising(50))},
    ),
    "VenireMemberTrustLow": (
        {"member": "a"},
        {'venire_member_trust member="a"': both(steady(0.36))},
        {'venire_member_trust member="a"': both(steady(0.6))},
    ),
    "VenireMemoryTrustLow": (
        {},
        {"venire_memory_trust_mean": both(steady(0.4))},
        {"venire_memory_trust_mean": both(steady(0.9))},
    ),
}


def promtool(*arguments, stdin=None):
    command = [program("promtool", "promtool"), *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=300)


def inputs(deployment, series):
    for written, replicas in series.items():
        name, _, labels = written.partition(" ")
        for replica, values in enumerate(replicas):
            own = [labels, f'job="{deployment}",instance="{replica}"']
            own += [f'venire_deployment="{deployment}"'] * (name != "up")
            yield {"series": f"{name}{{{','.join(filter(None, own))}}}", "values": values}


def case_of(rule):
    name, (labels, firing, quiet) = rule["alert"], CASES[rule["alert"]]
    labels = labels | rule["labels"] | {"venire_deployment": "hit"}
    texts = dict(rule["annotations"])
    for key, value in labels.items():
        texts = {field: text.replace(f"{{{{ $labels.{key} }}}}", value) for field, text in texts.items()}
    expected = [{"exp_labels": labels, "exp_annotations": texts}]
    return {
        "name": name,
        "interval": "1m",
        "input_series": [*inputs("hit", firing), *inputs("calm", quiet)],
        "alert_rule_test": [{"eval_time": "80m", "alertname": name, "exp_alerts": expected}],
    }


def test_promtool_accepts_the_rules():
    checked = promtool("check", "rules", "--lint=all", "--lint-fatal", RULES_FILE)
    assert checked.returncode == 0, checked.stdout + checked.stderr


def test_every_alert_fires_once_where_it_should_and_nowhere_else(tmp_path):
    assert {rule["alert"] for rule in rules()} == CASES.keys()
    suite = {"rule_files": [str(RULES_FILE)], "tests": [case_of(rule) for rule in rules()]}
    (tmp_path / "suite.yaml").write_text(json.dumps(suite))
    tested = promtool("test", "rules", tmp_path / "suite.yaml")
    assert tested.returncode == 0, tested.stdout + tested.stderr


@pytest.mark.parametrize("name", ["coordinator", "a"])
def test_promtool_accepts_what_a_process_serves(swarm, name):
    swarm.say("7")
    swarm.app.ask(fresh())
    checked = promtool("check", "metrics", stdin=page(swarm.layout, name))
    assert checked.returncode == 0, checked.stdout + checked.stderr
