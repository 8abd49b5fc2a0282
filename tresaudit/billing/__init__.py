"""Bills: the site's rates on the corrected runs, up the account tree, with closed periods kept as they were billed."""
