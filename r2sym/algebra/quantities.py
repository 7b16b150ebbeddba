"""Every formula of the subject, written once. Proofs unfold these, and worked steps substitute into them."""

from collections.abc import Mapping
from functools import cache

from r2sym.algebra.parser import parse_chain
from r2sym.algebra.scanner import FUNCTIONS, Notation
from r2sym.algebra.spelling import is_latex
from r2sym.algebra.tree import Apply, Chain, Expr, Name, Relation, Shape, rewrite, shape
from r2sym.errors import InputError, suggestion

Vocabulary = Mapping[str, Name]

# Spellings that LaTeX statements may use, after scanner.flatten. Those that mean two things are in notes/.
ALIASES = {
    alias: name
    for name, aliases in {
        "yhat": "haty hatY y_hat y_pred y_predicted",
        "ybar": "y_bar y_mean y_avg",
        "y": "Y y_true y_actual",
        "e": "hate hatepsilon hatu",
        "n": "N",
        "p": "k",
        "SS_tot": "SST TSS SSTO SSTot SStot SS_T SS_total SS_Total SS_Tot SS_TOT",
        "SS_res": "RSS SSRes SSres SS_E SS_residual SS_Residual SS_Res SS_resid SS_err SS_error SS_Error SS_RES",
        "SS_reg": "SSReg SSreg SSM MSS RegSS SS_M SS_regression SS_Regression SS_Reg SS_model SS_Model SS_explained",
        "Sxx": "S_xx S_XX SS_xx SS_XX SS_x SS_X SXX",
        "Sxy": "S_xy S_yx S_XY SS_xy SS_XY SXY SP",
        "Syy": "S_yy S_YY SS_yy SS_YY SS_y SS_Y SYY",
        "R2_adj": "R2_adjusted R2_Adj R2_Adjusted R2_a R2_A",
        "r": "r_xy r_yx r_XY",
        "b1": "b_1 hatbeta_1 hatb_1",
        "b0": "b_0 hatbeta_0 hatb_0",
        "s_x": "s_X",
        "s_y": "s_Y",
        "s_xy": "s_yx s_XY",
        "R2_uncentered": "R2_unc",
        "R2_adj_uncentered": "R2_adjunc",
        "F_uncentered": "F_unc",
        "eps": "epsilon",
    }.items()
    for alias in aliases.split()
}

_known: dict[str, Name] = {}


def read(text: str, vocabulary: Vocabulary = _known) -> Chain:
    """Parse plain text or LaTeX against a vocabulary."""
    latex = is_latex(text)

    def lookup(spelling: str) -> Name | None:
        return vocabulary.get(spelling) or (vocabulary.get(ALIASES.get(spelling, "")) if latex else None)

    def unknown(spelling: str) -> str:
        if spelling in FUNCTIONS:
            return f"{spelling} is a function; write {spelling}(...)"
        if spelling in ("SSE", "SSR", "ESS"):
            return f"{spelling} means different sums in different books; write SS_res or SS_reg"
        if ALIASES.get(spelling) in vocabulary:
            return f"unknown name {spelling}; did you mean {ALIASES[spelling]}?"
        hint = suggestion(spelling, [*FUNCTIONS, *vocabulary])
        return f"unknown name {spelling}{hint or '; use a, b, c or d, or declare it in a claims file'}"

    chain = parse_chain(text, Notation(lookup, unknown, latex))
    return Chain(name_means(chain.first), tuple((op, name_means(expr)) for op, expr in chain.links))


def name_means(expr: Expr) -> Expr:
    r"""`\bar{y}` parses as mean(y), which has a name."""

    def rule(node: Expr) -> Expr | None:
        match node:
            case Apply("mean", (Name("x" | "y" as vector, definition=None),)):
                return _known.get(f"{vector}bar")
        return None

    return rewrite(expr, rule)


def read_expression(text: str, vocabulary: Vocabulary = _known) -> Expr:
    chain = read(text, vocabulary)
    if chain.links:
        raise InputError(f"expected an expression without {chain.links[0][0]}, not {text.strip()}")
    return chain.first


def read_relation(text: str, vocabulary: Vocabulary = _known) -> Relation:
    pairs = list(read(text, vocabulary).pairs())
    if len(pairs) != 1 or pairs[0].op == "≈":
        raise InputError(f"expected one relation (= != < <= > >=), as in R2 <= 1, not {text.strip()!r}")
    return pairs[0]


@cache
def formula(text: str) -> Expr:
    """An expression of our own."""
    return read_expression(text)


def _free(name: str, kind: Shape, words: str, tex: str = "", unicode: str = "") -> Name:
    _known[name] = Name(name, kind, tex=tex, unicode=unicode, words=words)
    return _known[name]


def _define(
    name: str, text: str, words: str, tex: str = "", unicode: str = "", where: str = "", kind: Shape | None = None
) -> Name:
    body, domain = read_expression(text), (read_relation(where),) if where else ()
    _known[name] = Name(name, kind or shape(body), body, domain, tex, unicode, words)
    return _known[name]


n = _free("n", "scalar", "the number of observations")
p = _free("p", "scalar", "the number of features, not counting the intercept")
y = _free("y", "vector", "the observed values")
yhat = _free("yhat", "vector", "the predictions", r"\hat{y}", "ŷ")
x = _free("x", "vector", "a feature")
for _letter in "uvw":
    _free(_letter, "vector", "any vector")
for _letter in "abcd":
    _free(_letter, "scalar", "any number")

_SPARE = "n - p - 1 > 0"

e = _define("e", "y - yhat", "the residuals")
ybar = _define("ybar", "sum(y)/n", "the mean of y", r"\bar{y}", "ȳ")
xbar = _define("xbar", "sum(x)/n", "the mean of x", r"\bar{x}", "x̄")
SS_tot = _define("SS_tot", "sum((y - ybar)^2)", "the total sum of squares", r"SS_{\text{tot}}")
SS_res = _define("SS_res", "sum((y - yhat)^2)", "the residual sum of squares", r"SS_{\text{res}}")
SS_reg = _define("SS_reg", "sum((yhat - ybar)^2)", "the regression sum of squares", r"SS_{\text{reg}}")
MSE = _define("MSE", "SS_res/n", "the mean squared error")
Sxx = _define("Sxx", "sum((x - xbar)^2)", "the centred sum of squares of x", "S_{xx}")
Sxy = _define("Sxy", "sum((x - xbar)*(y - ybar))", "the centred sum of products", "S_{xy}")
Syy = _define("Syy", "sum((y - ybar)^2)", "the centred sum of squares of y", "S_{yy}")
R2 = _define("R2", "1 - SS_res/SS_tot", "the coefficient of determination", "R^2", "R²")
rent = _define("rent", "(n - 1)/(n - p - 1)", "the rent factor", where=_SPARE)
R2_adj = _define("R2_adj", "1 - (1 - R2)*rent", "R² adjusted for the number of features", r"R^2_{\text{adj}}", "R²_adj")
F = _define("F", "(SS_reg/p)/(SS_res/(n - p - 1))", "the F statistic", where=_SPARE)
r = _define("r", "Sxy/sqrt(Sxx*Syy)", "the correlation of x and y")
b1 = _define("b1", "Sxy/Sxx", "the least-squares slope", "b_1", "b₁")
b0 = _define("b0", "ybar - b1*xbar", "the least-squares intercept", "b_0", "b₀")

R2_uncentered = _define("R2_uncentered", "1 - SS_res/sum(y^2)", "R² about zero", r"R^2_{\text{unc}}", "R²_unc")
R2_adj_uncentered = _define(
    "R2_adj_uncentered",
    "1 - (1 - R2_uncentered)*(n/(n - p))",
    "adjusted R² about zero",
    r"R^2_{\text{adj,unc}}",
    "R²_adj,unc",
    where="n - p > 0",
)
F_uncentered = _define(
    "F_uncentered", "(sum(yhat^2)/p)/(SS_res/(n - p))", "F about zero", r"F_{\text{unc}}", "F_unc", "n - p > 0"
)
_define("s_x", "sqrt(var(x))", "the standard deviation of x", "s_x")
_define("s_y", "sqrt(var(y))", "the standard deviation of y", "s_y")
_define("s_xy", "cov(x, y)", "the covariance of x and y", "s_{xy}")

# The linear model y = X·beta + eps, under `ols`.
_free("X", "matrix", "the design matrix: a column of ones, then the p features")
_free("I", "matrix", "the n by n identity")
_free("beta", "matrix", "the true coefficients", r"\beta", "β")
_free("sigma", "scalar", "the standard deviation of the noise", r"\sigma", "σ")
_define("H", "X*inverse(X'*X)*X'", "the hat matrix")
_define("eps", "y - X*beta", "the noise", r"\varepsilon", "ε", kind="vector")

QUANTITIES: Vocabulary = _known
# A claims file may take these names for its own use.
EXTRAS = frozenset(list(_known)[list(_known).index("R2_uncentered") :])

# What each model says the predictions are; `ols` has no formula for general p.
PREDICTIONS = {"simple": formula("b0 + b1*x"), "origin": formula("x*sum(x*y)/sum(x^2)")}

# Other routes to a value, for long tables and for checks. The tests prove each equal to the definition.
ALTERNATIVES = {
    "SS_tot": formula("sum(y^2) - sum(y)^2/n"),
    "Sxx": formula("sum(x^2) - sum(x)^2/n"),
    "Sxy": formula("sum(x*y) - sum(x)*sum(y)/n"),
    "SS_res": formula("sum(y^2) - 2*sum(y*yhat) + sum(yhat^2)"),
    "SS_res of a line": formula("SS_tot - b1*Sxy"),
    "SS_reg": formula("SS_tot - SS_res"),
    "sum(yhat^2)": formula("sum(y^2) - SS_res"),
    "r^2": formula("Sxy^2/(Sxx*SS_tot)"),
    "R2_adj": formula("R2 - (1 - R2)*(p/(n - p - 1))"),
}
