"""Trees grown on histograms: for uplift forests, and for boosting."""
