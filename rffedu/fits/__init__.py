"""The ways to choose β in f(x) = Φ(x)·β + b, each with the model that it returns."""
