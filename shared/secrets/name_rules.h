/* name_rules: secrets that the name before them gives away, in each form that joins the two. */
#pragma once

#include "shared/secrets/secret_cursor.h"

/* NAME=VALUE, --option=VALUE, -DNAME=VALUE and ?parameter=VALUE. `at` follows the equals sign. */
const char *name_rules_assignment(struct secret_cursor *cursor, const char *at);
/* A header, a typed assignment and other forms of NAME:VALUE */
const char *name_rules_colon(struct secret_cursor *cursor);
/* "name": "VALUE", perhaps with its quotes escaped. */
const char *name_rules_field(struct secret_cursor *cursor);
/* <name>VALUE</name> */
const char *name_rules_element(struct secret_cursor *cursor);
/* NAME VALUE */
const char *name_rules_pair(struct secret_cursor *cursor);
/* A setting's name may have dots: `config github-oauth.example.com VALUE`. */
const char *name_rules_setting(struct secret_cursor *cursor);
/* -----BEGIN PRIVATE KEY----- */
const char *name_rules_private_key(struct secret_cursor *cursor);
