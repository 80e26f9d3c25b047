"""The corpus's XRDs and Compositions, given to both Crossplane and our controllers."""

from collections import Counter

import pytest

from conformance.composition import comparing, corpus_cases, driver
from conformance.composition.recordings import Recording


@pytest.mark.timeout(1800)
def test_both_engines_do_the_same_with_the_corpus(corpus, crossplane, ours, capsys):
    cases = corpus_cases.load(corpus, crossplane.name)
    with driver.playing(crossplane, cases) as futures:
        recorded = {
            n: Recording(n, crossplane.name, it.result().steps) for n, it in futures.items()
        }
    with driver.playing(ours, cases, lambda case: [recorded[case.name]]) as futures:
        found = {
            n: comparing.problems(ours.name, recorded[n], it.result()) for n, it in futures.items()
        }

    compared = Counter(name.split()[0] for name in found)
    agreeing = Counter(name.split()[0] for name, problems in found.items() if not problems)
    with capsys.disabled():
        print("", *(f"{agreeing[it]} of {compared[it]} {it}s agree" for it in compared), sep="\n")
    assert compared.keys() == {"XRD", "Composition"}
    assert agreeing == compared, "\n".join(f"{n}: {it}" for n, each in found.items() for it in each)
