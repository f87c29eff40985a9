"""Does the headline threshold do what it is for: meet its target, and pay for its errors?"""

from reportgen.judge.findings.judging import exceeds, headline_row, margin
from reportgen.results import Results
from reportgen.results.conclusions import Answer, Finding, Severity
from reportgen.stats.metrics import BINARY


def meets_target(results: Results) -> Finding | None:
    """Of a cut that other rows chose for a target. Evidence: `found`. Details: `target`, `estimate_meets`."""
    cut = results.headline_cut
    if cut is None or cut.target_held is None or cut.optimistic:
        return None
    threshold = next(threshold for threshold in results.thresholds if threshold.name == cut.threshold)
    metric = threshold.rule.removeprefix("min_")
    found = headline_row(results, metric, results.deployment if threshold.at_deployment_prevalence else None)
    if found is None or found.value is None or threshold.target is None:
        return None
    answer: Answer = "not_established"
    severity: Severity = "none" if cut.target_held else "note"
    if found.lower is not None and found.lower >= threshold.target:
        answer = "yes"
    elif found.upper is not None and found.upper < threshold.target:
        answer, severity = "no", "concern"
    return Finding(
        id="meets_target",
        answer=answer,
        severity=severity,
        evidence={"found": found},
        details={"target": threshold.target, "estimate_meets": cut.target_held},
    )


def pays_costs(results: Results) -> Finding | None:
    """Do its errors cost less than the cheaper of flagging every case and flagging none?

    Evidence: `cost` and `blind`. Details: whether that rule `flags_all`, and whether this is at the
    `deployed` prevalence; if so, the one part is at the observed one. Reasons: `costs_more`, `tiny`, `small`.
    """
    observed = _against_blind_rules(results, deployed=False)
    deployed = observed and _against_blind_rules(results, deployed=True)
    if observed and deployed:
        deployed.parts = [observed]
    return deployed or observed


def _against_blind_rules(results: Results, deployed: bool) -> Finding | None:
    cost = headline_row(results, "cost", results.deployment if deployed else None)
    rules = results.deployment if deployed else results.baselines
    blind_costs = (headline_row(results, "cost", rules, model=rule) for rule in ("charlatan", "contrarian"))
    blind = min(filter(None, blind_costs), key=lambda row: row.value or 0, default=None)
    if cost is None or cost.value is None or blind is None or not blind.value:
        return None
    # At a stated prevalence a blind rule's cost is exact. At the observed one it varies with the model's.
    lead = None if deployed else headline_row(results, "cost", results.leads, versus=blind.model)
    least = float(margin(results, BINARY["cost"], blind.value))
    answer, reason = exceeds(results, lead or cost, 0 if lead else blind.value, least, sign=-1)
    false_alarms = headline_row(results, "fp", rules, model=blind.model)
    severity: Severity = "note" if reason == "small" else "none"
    if answer == "no" or cost.value > blind.value:
        severity = "concern"
    return Finding(
        id="pays_costs",
        answer=answer,
        severity=severity,
        reason="costs_more" if reason == "opposite" else reason,
        evidence={"cost": cost, "blind": blind},
        details={"flags_all": bool(false_alarms and false_alarms.value), "deployed": deployed},
    )
