"""The HTTP layer over the workbench package: routes, security middleware and static pages."""
