"""Inputs drawn from a seed, so that each run can use numbers that nothing was tuned to."""

import json
from fractions import Fraction
from pathlib import Path

# Model, statement, and whether it is true. {j} and {k} are different whole numbers above 1.
CLAIMS = [
    ("any", "sum(({j}*y + {k} - mean({j}*y + {k}))^2) = {j}^2*SS_tot", True),
    ("any", "sum((y - {k})^2) = SS_tot + n*(ybar - {k})^2", True),
    ("any", "sum((y - {k})^2) = SS_tot + {j}*(ybar - {k})^2", False),
    ("any", "sum((x - {j})*(y - {k})) = Sxy + n*(xbar - {j})*(ybar - {k})", True),
    ("any", "sum(({j}*x + {k}*y)^2) = {j}^2*sum(x^2) + {k}^2*sum(y^2)", False),
    ("any", "{j}*R2 <= {j} + {k}*SS_res", True),
    ("any", "R2 >= -{k}", False),
    ("any", "sum((x + {j})*(y - {k}))^2 <= sum((x + {j})^2)*sum((y - {k})^2)", True),
    ("any", "{k}*(R2 - R2_adj) = {k}*(1 - R2)*p/(n - p - 1)", True),
    ("any", "R2_adj >= R2 - 1/{k}", False),
    ("simple", "{j}*SS_tot - {k}*SS_res = {j}*SS_reg + ({j} - {k})*SS_res", True),
    ("simple", "sum((y - yhat)*({j}*x + {k})) = 0", True),
    ("simple", "R2^{j} = r^{k}*b1", False),
    ("simple", "sum((y - b0 - (b1 + 1/{k})*x)^2) >= SS_res", True),
    ("origin", "sum(y - yhat)*{j} = sum((y - yhat)*x)*{k}", False),
    ("origin", "sum(y^2) - SS_res + {k} = sum(yhat^2) + {k}", True),
]


def points(dice, count):
    y = [dice.randint(1, 99) for _ in range(count)]
    return {"y": y, "yhat": [value + dice.randint(-9, 9) for value in y], "p": 1}


def worksheet(dice, count):
    problems = [points(dice, 6) for _ in range(count)]
    Path("problems.json").write_text(json.dumps(problems))
    rows = ("[[problem]]\n" + "".join(f"{key} = {value}\n" for key, value in problem.items()) for problem in problems)
    Path("worksheet.toml").write_text("".join(rows))


def class_set(dice, count):
    """The peers are spared the drawing: they get their numbers ready-made."""
    worksheet(dice, count)
    title = f"Group {dice.randrange(10**6)}"  # another title gives other draws
    Path("worksheet.toml").write_text(f'[[problem]]\ntitle = "{title}"\ndraw = {{ cell = "B", n = 6, p = 1 }}\n')


def one_problem(dice, count):
    problem = points(dice, count)
    Path("problems.json").write_text(json.dumps([problem]))
    return {key: ",".join(map(str, problem[key])) for key in ("y", "yhat")}


def claims(dice, count):
    drawn = []
    for index in range(count):
        model, statement, true = CLAIMS[index % len(CLAIMS)]
        j, k = dice.sample(range(2, 12), 2)
        drawn.append(
            {"model": model, "statement": statement.format(j=j, k=k), "expect": "proved" if true else "refuted"}
        )
    Path("claims.json").write_text(json.dumps(drawn))
    rows = ("[[claim]]\n" + "".join(f'{key} = "{value}"\n' for key, value in claim.items()) for claim in drawn)
    Path("claims.toml").write_text("".join(rows))


def note(dice, count):
    """`count` worked examples, and a little algebra for every tenth."""
    parts = [r"$$R^2 = 1 - \frac{SS_{res}}{SS_{tot}}, \quad R^2_{adj} = 1 - (1 - R^2)\frac{n-1}{n-p-1}$$"]
    for index in range(count):
        problem = points(dice, 6)
        y, yhat = problem["y"], problem["yhat"]
        mean, residual = Fraction(sum(y), 6), sum((a - b) ** 2 for a, b in zip(y, yhat, strict=True))
        total = sum((value - mean) ** 2 for value in y)
        misses = " + ".join(f"({a} - {b})^2" for a, b in zip(y, yhat, strict=True))
        parts += [
            f"## Example {index + 1}",
            rf"The mean is $\bar{{y}} = \frac{{{' + '.join(map(str, y))}}}{{6}} \approx {float(mean):.3f}$.",
            rf"$$SS_{{res}} = \sum_{{i=1}}^n (y_i - \hat{{y}}_i)^2 = {misses} = {residual}$$",
            rf"$$R^2 = 1 - \frac{{{residual}}}{{{float(total):.2f}}} \approx {float(1 - residual / total):.3f}$$",
        ]
        if index % 10 == 0:
            parts += [r"$$SS_{tot} = \sum (y_i - \bar{y})^2 = \sum y_i^2 - n\bar{y}^2$$"]
    Path("note.md").write_text("\n\n".join(parts))
    Path("pytest.ini").write_text("[pytest]\nr2sym_notes = note.md\n")


def table(dice, count):
    with open("table.csv", "w") as file:
        file.write(",".join(["y", *(f"x{k}" for k in range(10))]) + "\n")
        for _ in range(count):
            features = [dice.gauss(50, 20) for _ in range(10)]
            file.write(",".join(f"{value:.3f}" for value in [sum(features) + dice.gauss(0, 30), *features]) + "\n")


def session(dice, count):
    moves = [
        "R2_adj.at(R2=0.{k}, n={k}, p=3)",
        "unfold(R2_adj, to_sums=True)",
        "write_out(SS_tot, n={j})",
        "in_terms_of(R2_adj, F)",
        "rearrange('R2_adj > 0.{k}', R2, n={k}, p={j})",
        "limit(R2_adj, p, n - 1, given='R2 < 0.{k}')",
        "plot(R2_adj, p, n={k}, R2=0.9)",
        "derive(SS_tot).then('sum((y - {k})^2) - n*(ybar - {k})^2')",
        "explain('ss-split').why(2)",
        "solve(y=[1, {j}, {k}], yhat=[2, 3, 40]).change(3, yhat={k})",
    ]
    lines = (moves[index % len(moves)].format(j=dice.randint(2, 8), k=dice.randint(11, 99)) for index in range(count))
    Path("session.py").write_text("".join(f"print({line})\n" for line in lines))


def functions(dice, count):
    """Half can be proved on symbols; half take arrays and are tested."""
    bodies = [
        "def f{i}(r2, n, p):\n    return (r2*{k}*(n - 1) - {k}*p)/({k}*(n - p - 1))\n"
        "def test_{i}():\n    assert_implements(f{i}, 'R2_adj')\n",
        "def f{i}(y, yhat):\n    return 1 - (({k}*(y - yhat))**2).mean()/({k}**2*y.var())\n"
        "def test_{i}():\n    assert_implements(f{i}, 'R2')\n",
    ]
    tests = (bodies[i % 2].format(i=i, k=dice.randint(2, 99)) for i in range(count))
    Path("test_functions.py").write_text("from r2sym.testing import assert_implements\n" + "".join(tests))
