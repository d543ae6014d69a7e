"""Uplift trees and forests, grown on histograms."""
