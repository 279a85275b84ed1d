// SPDX-License-Identifier: GPL-2.0
/* The layout of libssl's connections, from its getters and from the code of its handshake. */
#include "base/util.h"
#include "libs/openssl/openssl.h"

enum { FINISHED, CERT_VERIFY, KEY_SHARE, NR_HIDDEN };

/* 1.1.1 gives a function's number in its errors, where later versions give its name. */
static void find_hidden(struct copy *copy, __u64 starts[NR_HIDDEN])
{
	static const __u16 numbers[] = { 364, 496, 456 };
	bool old = copy->layout->major == 1;
	const char *const names[] = {
		"tls_process_finished", "tls_construct_cert_verify",
		old ? "tls_construct_stoc_key_share" : "tls_parse_stoc_key_share"
	};

	find_by_name(copy->plan, names, NR_HIDDEN, starts);
	for (int i = 0; old && i < NR_HIDDEN; i++)
		starts[i] = starts[i] ?: find_by_number(copy->plan, numbers[i]);
}

/* The shortest way. Those for QUIC are longer, or in other functions. */
static struct value got_by(struct copy *copy, const char *getter, enum fact_kind kind, int size)
{
	flow_follow(copy->flow, openssl_function(copy, getter), ONLY_ITSELF);
	return flow_value(copy->flow, kind, (struct value){ 1, .size = size });
}

/* The way to the pointer that @way's last load goes through. */
static struct value pointer_of(struct value way)
{
	if (way.loads < 2)
		return (struct value){};
	way.at[--way.loads] = 0;
	way.size = 8;
	return way;
}

/* @way, and then the loads of @more. */
static struct value then(struct value way, struct value more)
{
	if (!way.root || !more.root || way.loads + more.loads > MAX_LOADS)
		return (struct value){};
	for (int i = 0; i < more.loads; i++)
		way.at[way.loads++] = more.at[i];
	way.size = more.size;
	return way;
}

static struct value loaded(struct copy *copy, struct value way, int size, int offset)
{
	struct value pattern = then(way, VALUE_BEHIND(1, size, offset));

	return pattern.root ? flow_value(copy->flow, FACT_LOAD, pattern) : pattern;
}

/* It writes the scheme's code, and signs with the key that the next pointer leads to. */
static void learn_signing(struct copy *copy, __u64 cert_verify, struct connection *at)
{
	struct value certificate = VALUE_BEHIND(1, 8, ANY_OFFSET, ANY_OFFSET, ANY_OFFSET);
	struct value next = at->scheme;

	flow_follow(copy->flow, openssl_function(copy, "SSL_get_certificate"), ONLY_ITSELF);
	at->credentials_certificate =
		value_offset(flow_value(copy->flow, FACT_RETURN, certificate));
	flow_follow(copy->flow, cert_verify, 0);
	at->scheme_code = value_offset(loaded(copy, at->scheme, 2, ANY_OFFSET));
	if (!next.root || at->credentials_certificate < 0)
		return;
	next.at[next.loads - 1] += 8;
	at->credentials = pointer_of(loaded(copy, next, 8, ANY_OFFSET));
}

/* The session has it, but not in 1.1.1. There the connection does, for TLS 1.3 alone. */
static struct value learn_group(struct copy *copy, __u64 key_share, const struct connection *at)
{
	__u64 getter = openssl_function(copy, "SSL_get0_group_name");

	flow_follow(copy->flow, getter ?: key_share, ONLY_ITSELF);
	if (copy->layout->major == 1)
		return loaded(copy, pointer_of(at->scheme), 2, ANY_OFFSET);
	return loaded(copy, at->session, getter ? 0 : 4, ANY_OFFSET);
}

__u64 openssl_learn_connection(struct copy *copy)
{
	struct connection *at = &copy->layout->connection;
	__u64 hidden[NR_HIDDEN];

	find_hidden(copy, hidden);
	at->version = got_by(copy, "SSL_version", FACT_RETURN, 4);
	at->serves = got_by(copy, "SSL_is_server", FACT_RETURN, 4);
	at->resumed = got_by(copy, "SSL_session_reused", FACT_RETURN, 4);
	at->session = got_by(copy, "SSL_get_session", FACT_RETURN, 8);
	at->reader = got_by(copy, "SSL_get_rbio", FACT_RETURN, 8);
	at->scheme = pointer_of(got_by(copy, "SSL_get_signature_type_nid", FACT_STORE, 4));
	at->peer_scheme =
		pointer_of(got_by(copy, "SSL_get_peer_signature_type_nid", FACT_STORE, 4));
	at->suite = then(at->session, got_by(copy, "SSL_SESSION_get0_cipher", FACT_RETURN, 8));
	at->suite = then(at->suite, got_by(copy, "SSL_CIPHER_get_id", FACT_RETURN, 4));
	at->peer_certificate = then(at->session,
				    got_by(copy, "SSL_SESSION_get0_peer", FACT_RETURN, 8));
	learn_signing(copy, hidden[CERT_VERIFY], at);
	at->group = learn_group(copy, hidden[KEY_SHARE], at);

	/* What we have found is passed the connection if it asks which end that is. */
	flow_follow(copy->flow, hidden[FINISHED], 0);
	return at->serves.root && flow_value(copy->flow, FACT_LOAD, at->serves).root &&
	       at->version.root && at->resumed.root && at->suite.root ? hidden[FINISHED] : 0;
}
