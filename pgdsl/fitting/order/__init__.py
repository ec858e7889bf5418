"""Order models fitted to ratings, choices and corpus counts."""
