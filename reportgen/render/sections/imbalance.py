"""What class sizes give for free: the model beside rules that ignore the case."""

from reportgen.render import cells, numbers, phrases
from reportgen.render.facts import Facts, side
from reportgen.render.parts import Answer, Column, Line, Section, Table
from reportgen.render.phrases import term
from reportgen.render.sections import prevalence
from reportgen.render.text import listed, named, sentences
from reportgen.results import Row

BINARY_METRICS = (
    "accuracy",
    "sensitivity",
    "specificity",
    "precision",
    "npv",
    "f1",
    "balanced_accuracy",
    "kappa",
    "mcc",
)
MULTICLASS_METRICS = ("accuracy", "f1_weighted", "f1_macro", "balanced_accuracy", "kappa", "mcc")
# Balanced accuracy less than this far above chance is a real skill, but a slight one.
SLIGHT = 0.1


def answer(facts: Facts) -> Answer:
    question = "Is the accuracy just imbalance?"
    if facts.classes_present < 2:
        text = f"Every case is {facts.charlatan_says}, so a charlatan who always says so is 100% accurate."
        return Answer(question, "Cannot be judged.", text)
    chance = facts.baseline("charlatan", "balanced_accuracy")
    balanced, accuracy = facts.row("balanced_accuracy"), facts.row("accuracy")
    if not facts.is_binary:
        deeds = "finds no other class"
    elif facts.charlatan_says == facts.negative:
        deeds = "catches nothing"
    else:
        deeds = f"raises a false alarm on every {facts.negative} case"
    charlatan = (
        f"A charlatan who calls everything {facts.charlatan_says} is "
        f"{numbers.figure(facts.baseline('charlatan', 'accuracy'))} accurate, {deeds}, "
        f"and has a balanced accuracy of {numbers.figure(chance)}."
    )
    if balanced.value is None or accuracy.value is None or chance.value is None:
        return Answer(question, "Cannot be judged.", charlatan)
    own = (
        f"This model is {numbers.figure(accuracy)} accurate, "
        f"with a balanced accuracy of {numbers.with_interval(balanced, [chance.value])}."
    )
    if _is_charlatan(facts):
        return Answer(question, "Yes.", f"{charlatan} This model gives exactly the same answers.")
    free = facts.baseline("charlatan", "accuracy").value or 0
    is_flattered = balanced.value + SLIGHT < accuracy.value < free + SLIGHT and not facts.is_balanced
    verdict = {
        "above": "Mostly." if is_flattered and balanced.value < chance.value + SLIGHT else "No.",
        "below": "It is worse than guessing.",
        "unclear": "No skill is established.",
    }[side(balanced, chance.value)]
    return Answer(question, verdict, f"{charlatan} {own}")


def section(facts: Facts) -> Section:
    section = Section("imbalance", "Class imbalance")
    if facts.classes_present < 2:
        return section
    section.say("lead", sentences(_sizes(facts), _cast(facts)))
    section.add("baselines", _baselines(facts))
    section.say("accuracy", _against_chance(facts))
    if facts.is_binary:
        prevalence.add_to(section, facts)
    return section


def _is_charlatan(facts: Facts) -> bool:
    if counts := facts.counts():
        tp, fp, fn, tn = counts
        return not (tp + fp if facts.charlatan_says == facts.negative else fn + tn)
    return any(
        {facts.class_word(facts.results.classes[given]) for _, given, _ in confusion.cells}
        == {facts.charlatan_says}
        for confusion in facts.results.confusions
        if (confusion.dataset, confusion.model) == (facts.dataset.name, facts.model.name)
    )


def _sizes(facts: Facts) -> str:
    weights = facts.dataset.class_weights
    total, largest, smallest = sum(weights), max(weights), min(filter(None, weights))
    if facts.is_binary:
        sizes = f"{numbers.percent(weights[1] / total)} of cases are {facts.positive}"
    elif largest == smallest:
        sizes = f"the {facts.classes_present:,} classes that occur are equally large"
    else:
        rarest = facts.class_word(facts.results.classes[weights.index(smallest)])
        sizes = (
            f"the largest class, {facts.charlatan_says}, holds {numbers.percent(largest / total)} of cases "
            f"and the smallest, {rarest}, {numbers.percent(smallest / total)}"
        )
    return sentences(
        f"In {named(facts.dataset.name)}{', by weight' if facts.dataset.weight else ''}, {sizes}.",
        "With classes so even, imbalance does little to flatter accuracy." if facts.is_balanced else "",
    )


def _cast(facts: Facts) -> str:
    opening = "rules that never look at the case show what can be had for free. The charlatan always says"
    if not facts.is_binary:
        return (
            f"Two {opening} {facts.charlatan_says}; the coin names each class at random, as often as it "
            "occurs."
        )
    other = facts.positive if facts.charlatan_says == facts.negative else facts.negative
    return (
        f"Three {opening} {facts.charlatan_says}, the contrarian always says {other}, "
        f"and the coin says {facts.positive} at random, as often as that class occurs."
    )


def _matches(baseline: Row, own: Row) -> bool:
    return (
        baseline.value is not None and own.value is not None and baseline.value >= own.value - numbers.RESIDUE
    )


def _baselines(facts: Facts) -> Table:
    rules = ("charlatan", "contrarian", "coin") if facts.is_binary else ("charlatan", "coin")
    lines, fooled = [], []
    for metric in BINARY_METRICS if facts.is_binary else MULTICLASS_METRICS:
        own, others = facts.row(metric), [facts.baseline(rule, metric) for rule in rules]
        if any(_matches(other, own) for other in others):
            fooled.append(term(metric))
        entries = [cells.estimate(other, "fooled" if _matches(other, own) else "muted") for other in others]
        style = "ruled" if metric == "balanced_accuracy" else ""
        lines.append(Line([cells.label(metric), cells.with_interval(own), *entries], style))
    if facts.row("accuracy").value is None:
        caption = "What rules that ignore the case achieve"
    elif not fooled:
        caption = f"No rule that ignores the case matches {facts.subject} on any of these metrics"
    else:
        which = listed(fooled) if len(fooled) <= 4 else f"{len(fooled)} of these {len(lines)} metrics"
        caption = f"Ignoring the case is enough to match or beat {facts.subject} on {which}"
    name = named(facts.model.name) if len(facts.results.models) > 1 else "Model"
    columns = [Column("Metric", 1.6, ""), Column(name, 1.8), *(Column(rule.capitalize()) for rule in rules)]
    remark = sentences(
        "Highlighted: at least as good as the model’s estimate." if fooled else "",
        "No rule that ignores the case can lift the last three metrics above chance.",
    )
    return Table(caption + phrases.at_threshold(facts), columns, lines, remark)


def _against_chance(facts: Facts) -> str:
    accuracy, kappa = facts.row("accuracy"), facts.row("kappa")
    rate = facts.baseline("charlatan", "accuracy")
    if accuracy.value is None:
        return ""
    place = side(accuracy, rate.value)
    relation = "cannot be told apart from" if place == "unclear" else f"is {place}"
    has_skill = (
        side(facts.row("balanced_accuracy"), facts.baseline("charlatan", "balanced_accuracy").value)
        == "above"
    )
    return sentences(
        f"Accuracy, at {numbers.with_interval(accuracy)}, {relation} the no-information rate of "
        f"{numbers.figure(rate)}, which is what the charlatan gets.",
        "That does not make the model useless: accuracy counts every error alike, so it gives little "
        "credit for finding a rarer class."
        if has_skill and place != "above" and not facts.is_balanced
        else "",
        f"Kappa, which is 0 for chance agreement and 1 for no errors, is {phrases.stated(kappa)}.",
    )
