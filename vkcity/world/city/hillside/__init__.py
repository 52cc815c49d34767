"""A generated city on hills: graded streets, terraced lots, and the land and the country between them."""
