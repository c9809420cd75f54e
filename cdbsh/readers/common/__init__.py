"""What several readers share. What nearly all of them use, and the hooks too, stands at the top."""
