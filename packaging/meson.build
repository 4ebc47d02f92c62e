# These files are made from what the program says of itself, so it has to run here.
if not meson.can_run_host_binaries() or get_option('b_sanitize') != 'none'
  subdir_done()
endif

uninstalled_targets += custom_target('help-files',
  input: ['make_help_files.py', program, 'completion.bash', '../docs/command-line.md'],
  depend_files: 'command_help.py',
  output: ['visual-index.1', 'visual-index', '_visual-index'],
  command: [system_python, '-B', '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: [
    get_option('mandir') / 'man1',
    get_option('datadir') / 'bash-completion/completions',
    # Debian's zsh looks in the usual folder only under /usr/local.
    get_option('datadir') / 'zsh' / (prefix == '/usr' and import('fs').exists('/etc/debian_version') ? 'vendor-completions' : 'site-functions'),
  ],
)
