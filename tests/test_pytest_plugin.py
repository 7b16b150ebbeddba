from support import python, write

CLAIMS = """
[[claim]]
name = "true"
statement = "R2 <= 1"
[[claim]]
name = "false"
statement = "R2 >= 0"
[[claim]]
name = "undecided"
statement = "limit(a, b, 0) = a"
"""


def test_claims_and_named_notes_become_tests():
    write("pytest.ini", "[pytest]\ntestpaths = tests\nr2sym_notes = notes\n"), write("tests/claims.toml", CLAIMS)
    write("notes/a.md", "$1 + 1 = 2$ and $R^2 = 0$\n\n$2 + 2 = 5$"), write("tests/other.md", "$1 = 2$")
    output = python("-m", "pytest", "-v").stdout
    expected = ["::true PASSED", "::false FAILED", "::undecided FAILED", "A counterexample", "3 failed, 2 passed"]
    assert [part for part in [*expected, "a.md:3: refuted: 2 + 2 = 5"] if part not in output] == []


def test_a_project_that_does_not_use_it_loads_no_sympy():
    write("claims.toml", "policy = 1"), write("README.md", "$1 = 2$")
    write("test_it.py", "import sys\ndef test_it():\n    assert 'r2sym' in sys.modules and 'sympy' not in sys.modules")
    assert "1 passed in" in python("-m", "pytest").stdout
