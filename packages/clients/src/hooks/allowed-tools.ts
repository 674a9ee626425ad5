/**
 * The tools that a client may call without asking, once its user has agreed: `memory_add`, and those that only read
 * what Librarian stores. Each is named, because a rule for the whole server would cover tools that start programs.
 */
export const ALLOWED_TOOLS = [
  "memory_add",
  "memory_query",
  "memory_search",
  "memory_read",
  "memory_status",
  "librarian_search",
  "librarian_help",
  "librarian_list",
  "librarian_onboarding",
  "librarian_manifest_diff",
  "librarian_list_books",
  "librarian_search_library",
  "librarian_read_pages",
  "librarian_book_contents",
  "librarian_resolve_capabilities",
  "librarian_search_capabilities",
  "librarian_capability_info",
  "librarian_load_capability",
  "librarian_list_capabilities",
];
