"""What the site says about itself: configuration, expectations, inventory and policy."""
