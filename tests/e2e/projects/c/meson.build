project('hello', 'c')
executable('hello', 'hello.c', 'greeting.c')
