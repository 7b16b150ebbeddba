"""From a claim to a verdict: proofs for every n and p, and counterexamples."""
