from itertools import product

import numpy as np

from uncheese.explore.bins import keys_of


def test_no_two_states_of_small_numbers_share_a_key():
    rows = np.array(list(product(range(-2, 18), repeat=4)), float)
    assert len(np.unique(keys_of(rows, tuple((column, 0.0) for column in range(4))))) == len(rows)
