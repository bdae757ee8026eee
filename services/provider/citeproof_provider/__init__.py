"""The provider service: engines, their answers and cited pages. Private."""
