//! Templates, request dialects, judging and prices.
