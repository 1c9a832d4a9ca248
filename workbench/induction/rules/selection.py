"""Choosing the subset of candidate rules with the shortest description."""

import math
from typing import NamedTuple

import numpy as np

from workbench.induction.instructions import lowest_bit
from workbench.induction.kernel import helper, kernel
from workbench.induction.memory import filling
from workbench.induction.rules.candidates import THEORY_WEIGHT
from workbench.induction.rules.records import Records
from workbench.induction.rules.rule_set import VOTE_UNIT
from workbench.induction.tree import Flags, Floats, Ints, Longs, Structs
from workbench.induction.wide import WORD
from workbench.task import Task

# Columns of a record's standing: the two classes with most votes, -1 where there is none.
_FIRST, _SECOND = 0, 1

_RULE_BITS = 26


class Coverage(NamedTuple):
    """Which records each rule covers, by rule or by word: the entries from `starts[i]` to `ends[i]`."""

    starts: Longs
    ends: Longs
    others: Ints  # the word, or the rule
    bits: Longs


class _Ballot(NamedTuple):
    chosen: Flags
    changes: Floats  # by rule: how the errors would change if it were added or removed
    votes: Ints  # [record, class]
    standing: Ints
    close: Longs  # by word: the records whose class one rule could change
    theory: Floats  # how many rules are chosen, and their bits


def select(
    records: Records,
    rules: Structs,
    bits: Floats,
    by_rule: Coverage,
    error_rate: float,
    min_weight: float,
    task: Task,
) -> tuple[Flags, Floats]:
    """The chosen rules, and the weight of each class that they leave uncovered."""
    classes, words = records.members.shape
    entries = int((by_rule.ends - by_rule.starts).sum())
    starts, ends = np.zeros((2, words), np.int64)
    by_word = Coverage(starts, ends, filling(np.int32, entries), filling(np.int64, entries))
    _transpose(by_rule, by_word)
    standing = np.full((words * WORD, 2), -1, np.int32)
    votes = np.zeros((words * WORD, classes), np.int32)
    ballot = _Ballot(
        np.zeros(len(rules), bool),
        np.zeros(len(rules)),
        votes,
        standing,
        np.zeros(words, np.int64),
        np.zeros(2),
    )
    for label in range(classes):
        offered = np.flatnonzero((rules["label"] == label) & (rules["cover"] - rules["errors"] >= min_weight))
        offered = offered[np.argsort(-rules["vote"][offered], kind="stable")]
        _start(records, by_rule, label, offered, min_weight, np.zeros(words, np.int64), ballot.chosen)
    count = np.count_nonzero(ballot.chosen)
    ballot.theory[:] = count, bits[ballot.chosen].sum() - math.lgamma(count + 1) / math.log(2)
    errors = _count_votes(records, rules, by_rule, by_word, ballot)
    per_error = float(np.log2(1 - error_rate) - np.log2(error_rate) + np.log2(classes - 1))
    fixed = float(-records.class_weights.sum() * np.log2(1 - error_rate))
    last, is_done = -1, False
    while not is_done:
        task.check()
        errors, last, is_done = _improve(
            records, rules, bits, by_rule, by_word, ballot, errors, last, per_error, fixed
        )
    uncovered = records.weights * (standing[:, _FIRST] < 0)
    return ballot.chosen, np.bincount(records.labels, uncovered, classes).astype(float)


@kernel
def _transpose(by_rule: Coverage, by_word: Coverage) -> None:
    ends, before = by_word.ends, 0
    for rule in range(len(by_rule.starts)):
        for entry in range(by_rule.starts[rule], by_rule.ends[rule]):
            ends[by_rule.others[entry]] += 1
    for word in range(len(ends)):
        by_word.starts[word], ends[word], before = before, before, before + ends[word]
    for rule in range(len(by_rule.starts)):
        for entry in range(by_rule.starts[rule], by_rule.ends[rule]):
            place = ends[by_rule.others[entry]]
            by_word.others[place], by_word.bits[place] = rule, by_rule.bits[entry]
            ends[by_rule.others[entry]] += 1


@kernel
def _start(
    records: Records,
    by_rule: Coverage,
    label: int,
    offered: Longs,
    min_weight: float,
    covered: Longs,
    chosen: Flags,
) -> None:
    """Accept each of a class's rules that adds clearly more right records than wrong ones."""
    missed, wrongly_covered = records.class_weights[label], 0.0
    for rule in offered:
        if missed <= wrongly_covered:
            return
        right, wrong = 0.0, 0.0
        for entry in range(by_rule.starts[rule], by_rule.ends[rule]):
            fresh = by_rule.bits[entry] & ~covered[by_rule.others[entry]]
            while fresh:
                record, fresh = by_rule.others[entry] * WORD + lowest_bit(fresh), fresh & (fresh - 1)
                right += records.weights[record] * (records.labels[record] == label)
                wrong += records.weights[record] * (records.labels[record] != label)
        if right - wrong > min_weight + 1e-4:
            chosen[rule], missed, wrongly_covered = True, missed - right, wrongly_covered + wrong
            for entry in range(by_rule.starts[rule], by_rule.ends[rule]):
                covered[by_rule.others[entry]] |= by_rule.bits[entry]


@helper
def _rank(votes: Ints, standing: Ints, record: int) -> bool:
    """Find a record's two leading classes, and tell whether one rule could change the first."""
    first, second, most, next_most = -1, -1, 0, 0
    for label in range(votes.shape[1]):
        if votes[record, label] > most:
            first, second, most, next_most = label, first, votes[record, label], most
        elif votes[record, label] > next_most:
            second, next_most = label, votes[record, label]
    standing[record, _FIRST], standing[record, _SECOND] = first, second
    return most - next_most <= VOTE_UNIT


@helper
def _loss(costs: Floats, actual: int, predicted: int) -> float:
    return 1.0 if predicted < 0 else float(costs[actual, predicted])


@helper
def _shaken(ballot: _Ballot, word: int, members: int, label: int, vote: int) -> int:
    """Those of a word's members for which the class is one of the leading two, before or after the vote."""
    votes, standing, shaken = ballot.votes, ballot.standing, members
    while members and votes.shape[1] > 2:
        bit, members = lowest_bit(members), members & (members - 1)
        own, second = votes[word * WORD + bit], standing[word * WORD + bit, _SECOND]
        shaken ^= (second >= 0 and own[label] + max(vote, 0) < own[second]) << bit
    return shaken


@helper
def _account(
    records: Records,
    rules: Structs,
    by_word: Coverage,
    ballot: _Ballot,
    word: int,
    members: int,
    shaken: int,
    voted: int,
    sign: float,
) -> None:
    """Add or withdraw what these records of a word contribute to each rule's change in errors.

    Those that are not `shaken` only matter to the rules of the class that is `voted` on.
    """
    votes, standing = ballot.votes, ballot.standing
    for entry in range(by_word.starts[word], by_word.ends[word] if members else 0):
        rule, affected, change = by_word.others[entry], by_word.bits[entry] & members, 0.0
        if not affected:
            continue
        label, vote, is_chosen = rules[rule]["label"], rules[rule]["vote"], ballot.chosen[rule]
        affected &= -1 if label == voted else shaken
        while affected:
            record, affected = word * WORD + lowest_bit(affected), affected & (affected - 1)
            first = standing[record, _FIRST]
            if is_chosen != (label == first):
                continue
            rival = standing[record, _SECOND] if is_chosen else first
            own = votes[record, label] + (-vote if is_chosen else vote)
            lead = own - (votes[record, rival] if rival >= 0 else 0)
            winner = label if lead > 0 or (lead == 0 and label < rival) else rival
            actual = records.labels[record]
            change += records.weights[record] * (
                _loss(records.costs, actual, winner) - _loss(records.costs, actual, first)
            )
        ballot.changes[rule] += sign * change


@kernel
def _count_votes(
    records: Records, rules: Structs, by_rule: Coverage, by_word: Coverage, ballot: _Ballot
) -> float:
    errors = 0.0
    for word in range(len(ballot.close)):
        for entry in range(by_word.starts[word], by_word.ends[word]):
            rule = rules[by_word.others[entry]]
            members = by_word.bits[entry] if ballot.chosen[by_word.others[entry]] else 0
            while members:
                ballot.votes[word * WORD + lowest_bit(members), rule["label"]] += rule["vote"]
                members &= members - 1
        for bit in range(WORD):
            record = word * WORD + bit
            ballot.close[word] |= _rank(ballot.votes, ballot.standing, record) << bit
            errors += records.weights[record] * _loss(
                records.costs, records.labels[record], ballot.standing[record, _FIRST]
            )
        _account(records, rules, by_word, ballot, word, ballot.close[word], -1, -1, 1.0)
    return errors


@kernel
def _improve(
    records: Records,
    rules: Structs,
    bits: Floats,
    by_rule: Coverage,
    by_word: Coverage,
    ballot: _Ballot,
    errors: float,
    last: int,
    per_error: float,
    fixed: float,
) -> tuple[float, int, bool]:
    """Make the best change, a few times. Returns the errors, the last rule changed, and if that is all."""
    chosen = ballot.chosen
    for _step in range(16):
        count, theory = ballot.theory[0], ballot.theory[1]
        one_more, one_fewer = theory - np.log2(count + 1), theory + np.log2(max(count, 1))
        # One integer orders the changes: by length; then removals, last first; then additions.
        shortest = int(np.rint(100 * (THEORY_WEIGHT * max(theory, 0.0) + per_error * errors + fixed)))
        least = bar = len(rules)
        for rule in range(len(rules)):
            changed = one_fewer - bits[rule] if chosen[rule] else one_more + bits[rule]
            length = THEORY_WEIGHT * max(changed, 0.0) + per_error * (errors + ballot.changes[rule]) + fixed
            excess = int(np.rint(100 * length)) - shortest
            place = len(rules) - 1 - rule if chosen[rule] else len(rules) + rule
            is_barred = (rule == last) | ((errors < 0.001) & (not chosen[rule]))
            least = min(least, bar if is_barred else (min(excess, 1) << _RULE_BITS) + place)
        if least >= bar:
            return errors, last, True
        place = least & ((1 << _RULE_BITS) - 1)
        best = len(rules) - 1 - place if place < len(rules) else place - len(rules)
        ballot.theory[0] = count - 1 if chosen[best] else count + 1
        ballot.theory[1] = one_fewer - bits[best] if chosen[best] else one_more + bits[best]
        change, label = ballot.changes[best], rules[best]["label"]
        vote = -rules[best]["vote"] if chosen[best] else rules[best]["vote"]
        for entry in range(by_rule.starts[best], by_rule.ends[best]):
            word, members = by_rule.others[entry], by_rule.bits[entry]
            shaken = _shaken(ballot, word, members, label, vote)
            _account(records, rules, by_word, ballot, word, members & ballot.close[word], shaken, label, -1.0)
            ballot.close[word] &= ~shaken
            while members:
                bit, members = lowest_bit(members), members & (members - 1)
                ballot.votes[word * WORD + bit, label] += vote
                if shaken >> bit & 1:
                    ballot.close[word] |= _rank(ballot.votes, ballot.standing, word * WORD + bit) << bit
            members = by_rule.bits[entry] & ballot.close[word]
            _account(records, rules, by_word, ballot, word, members, shaken, label, 1.0)
        errors, last, chosen[best], ballot.changes[best] = errors + change, best, not chosen[best], -change
    return errors, last, False
