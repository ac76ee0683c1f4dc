"""The OAuth 2.1 authorization server for `/mcp`. The MCP SDK speaks the protocol, and this keeps its records."""
