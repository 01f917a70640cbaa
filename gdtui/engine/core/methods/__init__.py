"""The methods, one in each file. Begin with method.py and gradient_descent.py."""
