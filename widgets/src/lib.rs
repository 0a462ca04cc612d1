//! Terminal widgets for fields, curves, trees and timelines.
