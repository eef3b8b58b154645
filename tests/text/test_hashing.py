import numpy as np

from spacy_namesake.base.columns import Strings
from spacy_namesake.text.hashing import hash_deletions, hash_rows, mix


def hashes(*words, **options):
    return hash_rows(Strings.of(words), **options).tolist()


def test_mix_is_splitmix64_so_that_stored_keys_stay_valid():
    assert mix(np.zeros(1, np.int64)).tolist() == [0xE220A8397B1DCDAF]


def test_a_hash_depends_on_order_and_not_on_other_rows():
    assert len(set(hashes("abc", "acb", "ab", ""))) == 4
    assert hashes("abc") == hashes("a much longer row", "abc")[1:]
    assert hashes() == []


def test_a_limit_hashes_the_beginning():
    assert hashes("chemistry", "chem", limit=6) == hashes("chemis", "chem")


def test_deletions_hash_as_the_shorter_words_do():
    assert hash_deletions(Strings.of(["abc", "", "xy"])).tolist() == hashes(
        "bc", "ac", "ab", "y", "x"
    )
