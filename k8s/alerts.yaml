# Prometheus alert rules. docs/guides/monitoring.md says how to load them, and leads to the metrics.
#
# They depend on no job name. Counters belong to one process, so rules add them up. Figures from the store
# are the same on every replica, so rules take their maximum.
groups:
  - name: venire.processes
    rules:
      - alert: VenireNoCoordinator
        expr: |
          group by (venire_deployment) (last_over_time(venire_info{role="coordinator"}[1d]))
          unless group by (venire_deployment) (venire_info{role="coordinator"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No coordinator of {{ $labels.venire_deployment }} answers scrapes.
          description: No round can run. Read the coordinator's log, and run `venire doctor`.
      - alert: VenireProcessDown
        expr: |
          (up == 0) * on (job, instance) group_left (venire_deployment, id)
          topk by (job, instance) (1, last_over_time(venire_info[1d]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.id }} at {{ $labels.instance }} does not answer scrapes."
          description: Read its log, and run `venire doctor`.
      - alert: VenireStoreDown
        expr: max by (venire_deployment) (venire_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No coordinator of {{ $labels.venire_deployment }} can read the store.
          description: Callers get UNAVAILABLE. Run `venire doctor` beside a coordinator.
      - alert: VenireReplicaLostStore
        expr: venire_store_up == 0 and on (venire_deployment) venire_store_up == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot read the store, and other replicas can."
          description: Check its network policy and its setting `store`.
      - alert: VenireCallsFailing
        expr: |
          sum by (venire_deployment, method) (rate(venire_calls_total{code=~"UNAVAILABLE|INTERNAL|DATA_LOSS"}[5m]))
          / sum by (venire_deployment, method) (rate(venire_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of calls to {{ $labels.method }} fail.
          description: A full disk looks like this. Read the logs, and run `venire doctor`.
      - alert: VenireOverloaded
        expr: sum by (venire_deployment) (rate(venire_overload_refusals_total{limit="capacity"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.venire_deployment }} keeps turning work away."
          description: Find the method in venire_calls_total. Slow its caller, raise the limit, or add a replica.
      - alert: VenireBudgetSpent
        expr: sum by (venire_deployment) (increase(venire_overload_refusals_total{limit="budget"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Rounds are refused because a budget is spent.
          description: "`venire report` shows the panel. Raise its budget in the policy, or wait."
      - alert: VenireSidecarMemoryHigh
        expr: process_resident_memory_bytes > 200e6 and on (job, instance) venire_info{role="member"}
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The sidecar at {{ $labels.instance }} holds over 200 MB.
          description: Look for very large evidence, or for many open queries.
      - alert: VenireCertificateExpiring
        expr: |
          min by (venire_deployment, id) (venire_certificate_expiry_timestamp_seconds{certificate="own"})
          - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The TLS certificate of {{ $labels.id }} expires within 14 days.
          description: Run `venire member renew {{ $labels.id }}`, or see why cert-manager has not renewed it.
      - alert: VenireCertificateAboutToExpire
        expr: |
          min by (venire_deployment, id) (venire_certificate_expiry_timestamp_seconds{certificate="own"})
          - time() < 2 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The TLS certificate of {{ $labels.id }} expires within two days.
          description: Run `venire member renew {{ $labels.id }}` now.
      - alert: VenireAuthorityExpiring
        expr: |
          min by (venire_deployment) (venire_certificate_expiry_timestamp_seconds{certificate="authority"})
          - time() < 30 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The certificate authority of {{ $labels.venire_deployment }} expires within 30 days.
          description: Every new connection will then fail. Replace it, and issue every certificate anew.

  - name: venire.rounds
    rules:
      - alert: VenireEscalationsHigh
        expr: |
          sum by (venire_deployment, panel) (increase(venire_rounds_total{outcome="escalated",shadow="false"}[30m]))
          / sum by (venire_deployment, panel) (increase(venire_rounds_total{shadow="false"}[30m])) > 0.25
          and sum by (venire_deployment, panel) (increase(venire_rounds_total{shadow="false"}[30m])) >= 20
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the rounds of panel {{ $labels.panel }} escalate.
          description: "`venire report` gives the reasons, and each member's part."
      - alert: VenireEscalationBacklog
        # An older coordinator has only the first series.
        expr: |
          max by (venire_deployment, panel) (
            venire_escalations_open - venire_escalations_awaiting_members or venire_escalations_open
          ) > 50
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 50 escalations of panel {{ $labels.panel }} wait for a person.
          description: Run `venire escalations list`.
      - alert: VenireEscalationWaiting
        expr: max by (venire_deployment, panel) (venire_escalation_oldest_age_seconds) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: An escalation of panel {{ $labels.panel }} has waited over four hours.
          description: Run `venire escalations list`.
      - alert: VenireRoundsSlow
        expr: |
          histogram_quantile(0.95, sum by (venire_deployment, le) (rate(venire_stage_seconds_bucket{stage="round"}[10m])))
          > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One round in twenty takes over a minute.
          description: Compare the stages in venire_stage_seconds, and the members in venire_member_reply_seconds.
      - alert: VenireMemberFailing
        expr: |
          sum by (venire_deployment, member) (rate(venire_ballots_total{result=~"unreachable|timed_out|invalid_ballot|agent_failed"}[10m]))
          / sum by (venire_deployment, member) (rate(venire_ballots_total[10m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.member }} gives no valid ballot in most of its rounds."
          description: Its committees bear one fault fewer. Run `venire doctor`.
      - alert: VenireAgentAbsent
        expr: |
          sum by (venire_deployment, id) (
            venire_agent_streams * on (job, instance) group_left (id) venire_info{votes="true"}
          ) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No agent is connected to a sidecar of {{ $labels.id }}.
          description: The member abstains in every round. Start its agent.

  - name: venire.memory
    rules:
      - alert: VenireIncidentUnderWay
        expr: |
          sum by (venire_deployment) (max by (venire_deployment, phase) (venire_incidents{phase=~"open|contained"})) > 0
        labels: {severity: critical}
        annotations:
          summary: False entries were found in shared memory, and it is not repaired yet.
          description: Run `venire incidents list`, and follow docs/guides/runbook.md.
      - alert: VenireMemoryFrozen
        expr: max by (venire_deployment) (venire_memory_frozen_namespaces) > 0
        labels: {severity: critical}
        annotations:
          summary: An incident has closed part of shared memory.
          description: Run `venire incidents list`, and follow docs/guides/runbook.md.
      - alert: VenireContainmentSlow
        expr: max by (venire_deployment) (venire_incident_time_seconds{to="contain",statistic="mean"}) > 600
        labels: {severity: warning}
        annotations:
          summary: Recent incidents took over ten minutes to contain.
          description: Check that the examining panel answers, and `rounds_per_hour` in [incidents].
      - alert: VenireFalseAlarms
        expr: |
          max by (venire_deployment) (venire_false_alarms)
          - min by (venire_deployment) (min_over_time(venire_false_alarms[1d])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Operators dismissed three or more incidents within a day.
          description: The examining panel may lack the facts. Run `venire incidents list --all`.
      - alert: VenireQuarantinedReads
        expr: sum by (venire_deployment) (increase(venire_quarantined_reads_total[15m])) > 100
        labels: {severity: warning}
        annotations:
          summary: Agents keep looking for entries that are in quarantine.
          description: They were not served. Finish the repair, so that agents have the facts again.
      - alert: VenireWritesRefused
        expr: |
          sum by (venire_deployment) (increase(venire_memory_writes_total{result=~"denied|invalid|refused"}[15m])) > 20
        labels: {severity: warning}
        annotations:
          summary: Over 20 writes to shared memory were refused in 15 minutes.
          description: An agent may be broken or steered. Find its sidecar in venire_calls_total{method="Remember"}.
      - alert: VenireMemberTrustLow
        expr: max by (venire_deployment, member) (venire_member_trust) < 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.member }} has a trust under 0.5, or is suspended."
          description: Run `venire member record {{ $labels.member }}`.
      - alert: VenireMemoryTrustLow
        expr: max by (venire_deployment) (venire_memory_trust_mean) < 0.5
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Much of shared memory has gone unverified for long.
          description: Have the entries in use revalidated, and withdraw the rest.
