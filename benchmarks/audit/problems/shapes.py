"""The named functions, with what is known about each from the mathematics."""

from math import e, pi, sqrt

from benchmarks.audit.problems.functions import Shape

_GOLDSTEIN_PRICE = (
    "(1+(x+y+1)^2*(19-14*x+3*x^2-14*y+6*x*y+3*y^2))"
    "*(30+(2*x-3*y)^2*(18-32*x+12*x^2+48*y-36*x*y+27*y^2))"
)
_ACKLEY = "-20*exp(-0.2*sqrt(0.5*(x^2+y^2)))-exp(0.5*(cos(2*pi*x)+cos(2*pi*y)))+exp(1)+20"
_LEVI = "sin(3*pi*x)^2+(x-1)^2*(1+sin(3*pi*y)^2)+(y-1)^2*(1+sin(2*pi*y)^2)"
_BRANIN = "(y-5.1*x^2/(4*pi^2)+5*x/pi-6)^2+10*(1-1/(8*pi))*cos(x)+10"
_SIX_HUMPS = "(4-2.1*x^2+x^4/3)*x^2+x*y+(4*y^2-4)*y^2"
_ORIGIN = (0, 0)

STANDARD = {
    "Ackley": Shape(_ACKLEY, 4, 0, corners=(_ORIGIN,), starts=((0.3, 0.2), (2, 2), (0.4, -3))),
    "Beale": Shape("(1.5-x+x*y)^2+(2.25-x+x*y^2)^2+(2.625-x+x*y^3)^2", 3, 0, starts=((1, 1),)),
    "Bohachevsky": Shape("x^2+2*y^2-0.3*cos(3*pi*x)-0.4*cos(4*pi*y)+0.7", 5, 0),
    "Booth": Shape("(x+2*y-7)^2+(2*x+y-5)^2", 10, 0, only=(1, 3)),
    "Branin": Shape(_BRANIN, 8, 5 / (4 * pi), repeats=True),
    "Dixon-Price": Shape("(x-1)^2+2*(2*y^2-x)^2", 4, 0, repeats=True),
    "Easom": Shape("-cos(x)*cos(y)*exp(-((x-pi)^2+(y-pi)^2))", 6, -1, starts=((2.5, 3), (4, 2))),
    "Goldstein-Price": Shape(_GOLDSTEIN_PRICE, 2, 3),
    "Griewank": Shape("1+(x^2+y^2)/4000-cos(x)*cos(y/sqrt(2))", 12, 0),
    "Himmelblau": Shape("(x^2+y-11)^2+(x+y^2-7)^2", 5, 0, repeats=True),
    "Levi": Shape(_LEVI, 5, 0),
    "Matyas": Shape("0.26*(x^2+y^2)-0.48*x*y", 10, 0, only=_ORIGIN),
    "McCormick": Shape("sin(x+y)+(x-y)^2-1.5*x+2.5*y+1", 4),
    "Rastrigin": Shape("20+x^2-10*cos(2*pi*x)+y^2-10*cos(2*pi*y)", 5, 0),
    "Rastrigin in one variable": Shape("10+x^2-10*cos(2*pi*x)", 5, 0),
    "Rosenbrock": Shape("(1-x)^2+100*(y-x^2)^2", 2, 0, only=(1, 1), starts=((-1.2, 1),)),
    "six-hump camel": Shape(_SIX_HUMPS, 2, -1.0316284534898774, repeats=True),
    "sphere": Shape("x^2+y^2+z^2", 5, 0, only=(0, 0, 0)),
    "Styblinski-Tang": Shape("(x^4-16*x^2+5*x+y^4-16*y^2+5*y)/2", 5, -78.33233140754282),
    "three-hump camel": Shape("2*x^2-1.05*x^4+x^6/6+x*y+y^2", 3, 0),
    "Zakharov": Shape("x^2+y^2+(0.5*x+y)^2+(0.5*x+y)^4", 4, 0, only=_ORIGIN),
}

CORNERS = {
    "cusp": Shape("sqrt(abs(x))", 4, 0, only=(0,)),
    "blunt cusp": Shape("(x^2)^(1/3)", 4, 0, only=(0,)),
    "cusp in a trough": Shape("sqrt(abs(x))+y^2", 3, 0, only=_ORIGIN),
    "round cusp": Shape("(x^2+y^2)^(1/4)", 3, 0, only=_ORIGIN),
    "cone": Shape("sqrt(x^2+y^2)", 4, 0, only=_ORIGIN),
    "oval cone": Shape("sqrt(x^2+9*y^2)", 4, 0, only=_ORIGIN),
    "pyramid": Shape("abs(x)+2*abs(y)", 4, 0, only=_ORIGIN),
    "square pyramid": Shape("max(abs(x),abs(y))", 4, 0, only=_ORIGIN),
    "crease": Shape("abs(x-y)+0.1*(x+y)^2", 4, 0, only=_ORIGIN),
    "hinge": Shape("max(0,1-x)+0.1*x^2", 4, 0.1, only=(1,)),
    "lopsided corner": Shape("max(-x,3*x)", 4, 0, only=(0,)),
    "lasso": Shape("(x-1)^2+3*abs(x)", 4, 1, only=(0,)),
    "corner beside the minimum": Shape("(x-2)^2+abs(x)", 4, 1.75, only=(1.5,)),
    "infinite curvature": Shape("abs(x)^1.5", 4, 0, only=(0,)),
    "two corners": Shape("abs(x^2-1)", 3, 0, corners=((1,), (-1,)), repeats=True),
}

_ON_THE_RIDGE = ((1, 0), (-2, 0), (0.5, 0), (1, 1e-6), (2, 0.01), _ORIGIN)
SADDLES = {
    "saddle": Shape("x^2-y^2", 3, starts=_ON_THE_RIDGE),
    "gentle saddle": Shape("2*x^2-0.1*y^2", 3, starts=_ON_THE_RIDGE),
    "turned saddle": Shape("x*y", 3, starts=((1, 1), (-2, -2), (1, 1.001))),
    "saddle between wells": Shape("x^2+y^4-y^2", 2, -0.25, repeats=True, starts=_ON_THE_RIDGE),
    "saddles in a row": Shape("x^2+cos(y)", 3, -1, repeats=True, starts=_ON_THE_RIDGE),
    "saddle in three variables": Shape("x^2+2*y^2-z^2", 3, starts=((1, 1, 0), (-2, 0.5, 0))),
    "monkey saddle": Shape("x^3-3*x*y^2", 2, starts=_ON_THE_RIDGE),
    "shelf": Shape("x^2+y^3", 2, starts=((1, 0), (1, 1), (-1, 0.5))),
    "inflection": Shape("x^3", 2, starts=((1,), (0,), (0.5,))),
    "shelf above a well": Shape("3*x^4-4*x^3", 2, -1, starts=((-1,), (0,), (-0.3,))),
    "hilltop": Shape("x^4-2*x^2", 2, -1, repeats=True, starts=((0,), (0.1,), (0.3,))),
    "hat": Shape("(x^2+y^2-1)^2", 2, 0, valleys=True, starts=(_ORIGIN, (0.1, 0.2))),
    "two factors": Shape("(x*y-1)^2", 2, 0, valleys=True, starts=((1, -1), _ORIGIN, (-0.5, 0.5))),
    "folium": Shape("x^3+y^3-3*x*y", 2, starts=((0.2, 0.2), (0.3, -0.3), (2, 2))),
    "well in a plain": Shape("-exp(-x^2-y^2)", 5, -1, only=_ORIGIN),
}

RUNAWAYS = {
    "line": Shape("2*x+1", 5),
    "tilted trough": Shape("x+y^2", 4),
    "tilted waves": Shape("sin(x)+0.5*x", 6),
    "steps": Shape("sin(x)+1.5*x", 6),
    "dome": Shape("-x^2-y^2", 3),
    "cubic": Shape("x^3-3*x", 3),
    "well on a hill": Shape("x^2-0.1*x^4", 4),
    "exponential": Shape("exp(x)", 3, 0),
    "exponential trough": Shape("exp(-x)+y^2", 3, 0),
    "bell": Shape("1/(1+x^2)", 3, 0),
    "arctangent": Shape("atan(x)", 4, -pi / 2),
    "hump": Shape("x*exp(-x^2)", 3, -1 / sqrt(2 * e)),
    "slow fall": Shape("-log(1+x^2)", 4),
    "root": Shape("sqrt(x)", 4, 0, starts=((1,), (4,))),
    "logarithm": Shape("log(x)", 4, starts=((1,), (3,))),
    "entropy": Shape("x*log(x)", 4, -1 / e, starts=((1,), (3,), (0.05,))),
}
