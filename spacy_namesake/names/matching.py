"""Pair off the words of two names, and say how the names differ."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA

from . import rules, vocabulary
from .likeness import Likeness, likeness
from .parsing import Name
from .spelling import CACHED, Word

_MOST_JOINED = 3
# From this length on, the parts may differ by a letter: Abdul Rahman and Abdelrahman.
_LONG_COMPOUND = 10
_GENERATIONS = frozenset(rules.GENERATIONS.values())
_TRAIT_OF = {level: level.name.lower() for level in Likeness if level is not Likeness.SAME}


@dataclass(slots=True)
class _Pairing:
    """The words of a mention that are left over, those of the stored name, and the pairs."""

    extra: list[Word]
    missing: list[Word]
    pairs: list[tuple[Word, Word, Likeness]]

    def add(self, word: Word, other: Word, level: Likeness) -> None:
        self.pairs.append((word, other, level))
        if word in self.extra:
            self.extra.remove(word)
        if other in self.missing:
            self.missing.remove(other)

    def take(self, options: list[tuple[Likeness, Word, Word]]) -> None:
        """Add, in order, the pairs whose words are both still free."""
        for level, word, other in options:
            if word in self.extra and other in self.missing:
                self.add(word, other, level)


def match(mention: Name, stored: Name, language: str = "") -> tuple[set[str], float]:
    """The columns of a `Comparison` that are true, and the rarity of what the names share."""
    if mention.joined == stored.joined or mention.core == stored.core:
        words = min(mention.words, stored.words, key=len) if mention.acronym else mention.words
        traits = {"same_name", "words_shared"} if len(words) > 1 else {"same_name"}
        rarity = vocabulary.joint_rarity(words)
        if _is_reordered(mention, stored):
            traits.add("reordered")
    elif _stands_for(mention, stored) or _stands_for(stored, mention):
        return {"acronym", "no_word_shared"}, 0.0
    else:
        pairing = _pair_off(mention, stored, language)
        if not pairing.pairs:
            return {"extra_word", "missing_word", "conflict", "no_word_shared"}, 0.0
        traits = _word_traits(pairing, mention, stored, language)
        rarity = vocabulary.joint_rarity(
            [min(a, b, key=vocabulary.rarity) for a, b, _ in pairing.pairs]
        )

    if mention.numbers != stored.numbers:
        traits.update(_number_traits(mention, stored))
        if not traits.isdisjoint(("other_number", "missing_number", "missing_word")):
            traits.discard("same_name")
    if mention.whole != stored.whole:
        traits.update(_title_traits(mention, stored, "same_name" in traits))
    if any(title in stored.titles for title in mention.titles if title != "the"):
        traits.add("same_title")
    if more_capitals := _case(stored) - _case(mention):
        traits.add("other_case")
        if more_capitals > 0:
            traits.add("fewer_capitals")
    return traits, rarity


@lru_cache(CACHED)
def is_personal(name: Name) -> bool:
    """Whether it reads as a person's name, which "Halden Cranes" and "New York" do not."""
    if name.is_thing:
        return False
    if name.is_inverted or any(
        w.is_initial or vocabulary.is_given_name(w) for w in name.words[:-1]
    ):
        return True
    ends = name.words[0], name.words[-1]
    return not any(word.is_code or vocabulary.is_noun(word) for word in ends)


@lru_cache(CACHED)
def named_sex(name: Name) -> int:
    """1 if a name's title or given name is a woman's, -1 if a man's, or else 0."""
    first = name.words[0]
    is_given = name.is_full and not name.is_thing and first not in name.surnames
    sex = name.sex or (vocabulary.sex_of(first) if is_given else "")
    return (sex == "f") - (sex == "m")


def has_given_name(name: Name) -> bool:
    """Whether a name is a surname with a known given name or an initial."""
    givens = (word for word in name.words if word is not name.surnames[0])
    is_given = any(word.is_initial or vocabulary.is_given_name(word) for word in givens)
    return is_given and name.is_full and not name.is_thing


def _stands_for(short: Name, long: Name) -> bool:
    return bool(short.acronym) and short.acronym in long.initials


def _is_reordered(mention: Name, stored: Name) -> bool:
    """Henry James is not James Henry, though Wei Li is Li Wei."""
    own, other = mention.surnames[0], stored.surnames[0]
    if own.plain == other.plain or not rules.SURNAMES_FIRST.isdisjoint((own.plain, other.plain)):
        return False
    return vocabulary.is_given_name(own) and vocabulary.is_given_name(other)


def _pair_off(mention: Name, stored: Name, language: str) -> _Pairing:
    pairing = _Pairing(list(mention.words), list(stored.words), [])
    # A mention of one word may be either a given name or a surname.
    own, surname = mention.surnames[0] if mention.is_full else None, stored.surnames[0]
    options = [
        (level, word, other)
        for word in mention.words
        for other in stored.words
        if (level := likeness(word, other, language, word is not own and other is not surname))
        and (level is not Likeness.SHORTENED or _may_shorten(word, mention, other, stored))
    ]
    if len(options) > 1:
        options.sort(key=lambda option: (option[0], option[2] in stored.surnames), reverse=True)
    pairing.take([option for option in options if option[0] >= Likeness.RESPELT])
    if pairing.extra and pairing.missing:
        _pair_compounds(pairing, mention, stored)
        pairing.take(options)
    # Van may be a word in one name, and in the other a particle.
    for left, name in ((pairing.extra, stored), (pairing.missing, mention)):
        if left and len(name.spoken) > len(name.words):
            particles = {word.plain for word in name.spoken if word not in name.words}
            left[:] = [word for word in left if word.plain not in particles]
    return pairing


def _may_shorten(word: Word, mention: Name, other: Word, stored: Name) -> bool:
    """The J of Harold J. Palmer is neither Johnson nor the John of John Palmer."""
    is_own = word.is_short and len(word.plain) <= len(other.plain)
    short, name, long, other_name = (
        (word, mention, other, stored) if is_own else (other, stored, word, mention)
    )
    if long is other_name.surnames[0]:
        return short is name.words[-1]
    if long is other_name.words[0]:
        return short is name.words[0] or name.surnames[0] is name.words[0]
    return is_own or short is not name.words[0] or other_name.surnames[0] is other_name.words[0]


def _pair_compounds(pairing: _Pairing, mention: Name, stored: Name) -> None:
    """Mac Allister is MacAllister."""
    if len(stored.spoken) > 1:
        for word in mention.words:
            for part in _parts_of(word, stored) if word in pairing.extra else ():
                pairing.add(word, part, _joined_likeness(word, part))
    if len(mention.spoken) > 1:
        for other in stored.words:
            for part in _parts_of(other, mention) if other in pairing.missing else ():
                pairing.add(part, other, _joined_likeness(part, other))


def _parts_of(compound: Word, name: Name) -> tuple[Word, ...]:
    """The neighbouring words of a name that spell one word, if some do."""
    for start, first in enumerate(name.spoken[:-1]):
        if first.sound[:1] == compound.sound[:1] and len(first.latin) < len(compound.latin):
            for end in range(start + 2, min(start + _MOST_JOINED, len(name.spoken)) + 1):
                parts = name.spoken[start:end]
                if compound.is_ideographic and parts[0].is_ideographic:
                    return parts if "".join([p.plain for p in parts]) == compound.plain else ()
                if "".join([part.latin for part in parts]) == compound.latin:
                    return parts
                slips = OSA.distance("".join([part.sound for part in parts]), compound.sound)
                if slips <= (len(compound.sound) >= _LONG_COMPOUND) and not parts[-1].is_initial:
                    return parts
    return ()


def _joined_likeness(word: Word, other: Word) -> Likeness:
    return Likeness.SAME if word.is_latin == other.is_latin else Likeness.RESPELT


def _word_traits(pairing: _Pairing, mention: Name, stored: Name, language: str) -> set[str]:
    traits = {_TRAIT_OF[level] for _, _, level in pairing.pairs if level is not Likeness.SAME}
    shared = sum(
        [level >= Likeness.HOMOPHONE and not a.is_initial for a, _, level in pairing.pairs]
    )
    if shared != 1:
        traits.add("words_shared" if shared else "no_word_shared")
    extra, missing = pairing.extra, pairing.missing
    if extra and (described := _description(pairing, mention, stored, language)):
        extra = extra[described:]
        traits.add("other_title")
    if extra:
        traits.add("extra_word")
        first = mention.words[0]
        if mention.words[-1] in extra and not mention.words[-1].is_initial:
            traits.add("extra_last_word")
        elif (first in extra and not first.is_initial) or not is_personal(stored):
            traits.add("extra_first_word")
    if missing:
        traits.update(_missing_traits(missing, mention, stored))
    if extra and missing:
        traits.add("conflict")
    if traits <= {"words_shared"}:
        traits.add("same_name")
    return traits


def _description(pairing: _Pairing, mention: Name, stored: Name, language: str) -> int:
    """How many first words only describe a person: Secretary of State, or Astronaut."""
    if pairing.missing or not stored.is_full or not is_personal(stored):
        return 0
    count = 0
    for word, extra in zip(mention.words, pairing.extra, strict=False):
        is_part = word.plain in rules.QUALIFIERS or vocabulary.is_given_name(word)
        if word is not extra or is_part or not vocabulary.is_word(word, language):
            break
        count += 1
    return count


def _missing_traits(missing: list[Word], mention: Name, stored: Name) -> Iterator[str]:
    yield "missing_word"
    first, (surname, *others) = stored.words[0], stored.surnames
    if not is_personal(stored):
        yield "part_of_a_thing"
        if first in missing and surname in missing:
            yield "missing_last_word"
    elif surname in missing:
        # A middle name is no second surname, unless it is where East Asian names have theirs.
        has_half = any(
            word not in missing and (word is first or not vocabulary.is_mostly_given(word))
            for word in others
        )
        yield "other_surname" if has_half else "missing_last_word"
    elif mention.is_full and first in missing and not first.is_initial:
        yield "missing_first_word"


def _number_traits(mention: Name, stored: Name) -> Iterator[str]:
    own, other = mention.numbers, stored.numbers
    if mention.joined == stored.joined:  # UA 123 and UA123.
        own, other = own & _GENERATIONS, other & _GENERATIONS
    # A father is plain Gary Trenton until his son is known.
    if own - other and (other or own != {"sr"}):
        yield "other_number"
        if other - own:
            yield "conflict"
    elif other - own - _GENERATIONS:
        if not is_personal(stored) or any(word.is_code for word in stored.spoken):
            yield "missing_number"
        elif not stored.is_full:  # Henry is a short form of Henry VIII.
            yield "missing_word"


def _title_traits(mention: Name, stored: Name, is_same_name: bool) -> Iterator[str]:
    extras = (name.whole.removeprefix(name.core) for name in (mention, stored))
    if is_same_name and len(set(extras)) > 1:
        yield "other_title"
    if set(stored.titles) - {"the"} and not set(mention.titles) - {"the"}:
        yield "missing_title"
    if mention.titles and stored.titles:
        own, other = (rules.EXCLUSIVE_TITLES.intersection(n.titles) for n in (mention, stored))
        if (own and other and own != other) or {mention.sex, stored.sex} == {"f", "m"}:
            yield "conflicting_title"
    if mention.legal_form and stored.legal_form and mention.legal_form != stored.legal_form:
        yield "other_legal_form"


def _case(name: Name) -> int:
    """Lower case, a capital, or an acronym's capitals."""
    return (not name.words[0].written.islower()) + bool(name.acronym)
