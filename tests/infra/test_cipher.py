import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from contracts.errors import RecordUnreadable
from infra.cipher import Cipher

KEY = bytes(range(32))
CIPHER = Cipher(KEY)
ROOM = 16
seeded = settings(derandomize=True, database=None, deadline=None)


def assert_unreadable(sealed, place="place", cipher=CIPHER):
    with pytest.raises(RecordUnreadable):
        cipher.decrypt(sealed, place)


def test_format_1_is_a_format_byte_a_nonce_and_aes_gcm_over_both_byte_and_place():
    nonce = bytes(12)
    stored = b"\x01" + nonce + AESGCM(KEY).encrypt(nonce, b"specimen", b"\x01place")

    assert CIPHER.decrypt(stored, "place") == b"specimen"


def test_format_2_encrypts_the_length_the_content_and_zeros():
    stored = CIPHER.encrypt(b"specimen", "place", ROOM)

    opened = AESGCM(KEY).decrypt(stored[1:13], stored[13:], b"\x02place")

    assert (stored[0], opened) == (2, b"\0\0\0\x08specimen" + bytes(8))
    assert_unreadable(b"\x01" + stored[1:])


def test_a_length_shows_only_how_often_the_room_was_doubled():
    lengths = [len(CIPHER.encrypt(bytes(size), "place", ROOM)) - 33 for size in range(65)]

    assert lengths == [16] * 17 + [32] * 16 + [64] * 32


def test_no_nonce_is_used_twice():
    assert len({CIPHER.encrypt(b"specimen", "place", ROOM)[1:13] for _ in range(1000)}) == 1000


@seeded
@given(st.binary(), st.text())
def test_what_is_encrypted_comes_back(clear, place):
    assert CIPHER.decrypt(CIPHER.encrypt(clear, place, ROOM), place) == clear


@seeded
@given(st.text(), st.text())
def test_a_ciphertext_opens_only_in_its_place_and_under_its_key(place, other):
    assume(place != other)
    sealed = CIPHER.encrypt(b"specimen", place, ROOM)

    assert_unreadable(sealed, other)
    assert_unreadable(sealed, place, Cipher.generate())


def test_any_flipped_bit_cut_or_added_byte_is_noticed():
    sealed = CIPHER.encrypt(b"specimen", "place", ROOM)

    for bit in range(len(sealed) * 8):
        assert_unreadable((int.from_bytes(sealed) ^ 1 << bit).to_bytes(len(sealed)))
    for length in range(len(sealed)):
        assert_unreadable(sealed[:length])
    assert_unreadable(sealed + b"\x00")


@seeded
@given(st.sampled_from([b"", b"\x01", b"\x02"]), st.binary(max_size=80))
def test_arbitrary_bytes_are_unreadable_and_raise_nothing_else(start, rest):
    assert_unreadable(start + rest)
