// SPDX-License-Identifier: GPL-2.0
/*
 * The causes of WireGuard's, IPsec's and kernel TLS's requests. A sent packet belongs to
 * the task that last sent on its socket, or else to the socket's cgroup. A veth takes the
 * socket away, so there the sender is written down for the flow. A received packet is
 * nobody's until it has been decrypted: it has only its interface.
 */

#include <linux/cgroup.h>
#include <linux/netdevice.h>
#include <linux/uaccess.h>
#include <net/dst.h>
#include <net/sch_generic.h>
#include <net/sock.h>

#include "memos.h"
#include "points.h"

/* How far into WireGuard's private data its queues may be. */
#define MAX_QUEUE_OFFSET 4096

#define KEY(pointer) ((unsigned long)(pointer))

static void device_of_interface(struct pai_crypto_device *device, const struct net_device *dev)
{
	*device = (struct pai_crypto_device){};
	if (!dev)
		return;
	device->id = dev->ifindex;
	device->netns = dev_net(dev)->ns.inum;
	memcpy(device->name, dev->name, sizeof(device->name) - 1);
}

/* One that the packet holds, and that a program has. */
static struct sock *socket_of(const struct sk_buff *skb)
{
	struct sock *sk = skb->destructor ? skb->sk : NULL;

	return sk && sk_fullsock(sk) && !sk->sk_kern_sock ? sk : NULL;
}

static struct cgroup *cgroup_of_socket(struct sock *sk)
{
#ifdef CONFIG_SOCK_CGROUP_DATA
	return sock_cgroup_ptr(&sk->sk_cgrp_data);
#else
	return NULL;
#endif
}

/* Tells a socket from an earlier one at its address. */
static unsigned long check_of_socket(struct sock *sk)
{
	return KEY(cgroup_of_socket(sk)) ^ (__force u32)sk->sk_portpair;
}

/* No address is this small. */
static unsigned long key_of_flow(const struct sk_buff *skb)
{
	return skb->l4_hash ? skb->hash : 0;
}

/* The same for a packet: the bytes of its IP header that neither routing nor NAT changes. */
static unsigned long check_of_packet(const struct sk_buff *skb, u16 header)
{
	u32 bytes = 0;

	if (header + 2 + sizeof(bytes) <= skb_tail_pointer(skb) - skb->head)
		memcpy(&bytes, skb->head + header + 2, sizeof(bytes));
	return bytes;
}

/*
 * Whether the current task is sending this packet itself. If it had found it in a queue, or
 * were answering another that it delivers, it would have turned softirqs off once more.
 */
static bool is_sending(const struct sk_buff *skb, const struct net_device *through)
{
	if (!through)
		return !softirq_count();
	return softirq_count() <= PAI_XMIT_SOFTIRQ_DEPTH * SOFTIRQ_DISABLE_OFFSET &&
	       !rcu_dereference_raw(skb_get_tx_queue(through, skb)->qdisc)->enqueue;
}

static bool note_sender(struct pai_owner *owner, const struct sk_buff *skb,
			const struct net_device *through)
{
	struct sock *sk = socket_of(skb);
	struct pai_cause cause;

	if (!sk || !is_sending(skb, through) || !pai_owner_of_current(&cause.owner))
		return false;
	cause.device = (struct pai_crypto_device){};
	pai_memo_write(PAI_HINTS, KEY(sk), check_of_socket(sk), &cause);
	if (owner)
		*owner = cause.owner;
	return true;
}

static void find_sender(struct pai_owner *owner, const struct sk_buff *skb)
{
	struct sock *sk = socket_of(skb);
	struct pai_cause hint;

	if (sk ? pai_memo_read(PAI_HINTS, KEY(sk), check_of_socket(sk), &hint) :
		 (key_of_flow(skb) && pai_memo_read(PAI_HINTS, key_of_flow(skb), 0, &hint)) ||
		 pai_memo_read(PAI_HINTS, KEY(skb), check_of_packet(skb, skb->network_header),
			       &hint) ||
		 pai_memo_read(PAI_HINTS, KEY(skb), check_of_packet(skb, skb->inner_network_header),
			       &hint))
		*owner = hint.owner;
	else if (sk && cgroup_of_socket(sk))
		pai_owner_of_cgroup(owner, cgroup_of_socket(sk));
	else
		*owner = (struct pai_owner){};
}

static void on_veth_xmit(const struct pai_point *point, unsigned long site,
			 struct ftrace_regs *fregs)
{
	const struct sk_buff *skb = pai_point_argument(fregs, 0);
	struct sock *sk = socket_of(skb);
	struct pai_cause cause = {};

	if (!sk)
		return;
	if (!note_sender(&cause.owner, skb, pai_point_argument(fregs, 1)))
		find_sender(&cause.owner, skb);
	/* The socket's own hash is random. One made of the addresses is the same both ways. */
	if (key_of_flow(skb) && skb->hash == READ_ONCE(sk->sk_txhash))
		pai_memo_write(PAI_HINTS, key_of_flow(skb), 0, &cause);
	else
		pai_memo_write(PAI_HINTS, KEY(skb), check_of_packet(skb, skb->network_header),
			       &cause);
}

static void on_wg_xmit(const struct pai_point *point, unsigned long site,
		       struct ftrace_regs *fregs)
{
	note_sender(NULL, pai_point_argument(fregs, 0), pai_point_argument(fregs, 1));
}

/* The pointer at any address, or NULL. copy_from_kernel_nofault() costs ten times this. */
static __always_inline void *peek(const void *address)
{
	unsigned long value = 0;

	if (KEY(address) < PAGE_OFFSET)
		return NULL;
	pagefault_disable();
	__get_kernel_nofault(&value, address, unsigned long, out);
out:
	pagefault_enable();
	return (void *)value;
}

/* An interface's private data begins with a pointer back to it, and so confirms itself. */
static struct net_device *interface_at(void *place)
{
	struct net_device *dev = peek(place);

	return dev && netdev_priv(dev) == place ? dev : NULL;
}

/* Before a worker's work item is a pointer to its queue, which is in that private data. */
static struct net_device *interface_of_work(struct work_struct *work, unsigned int *offset)
{
	void *queue = peek((void **)work - 1);
	struct net_device *dev = interface_at(queue - READ_ONCE(*offset));

	for (unsigned int at = 0; !dev && at < MAX_QUEUE_OFFSET; at += sizeof(long)) {
		dev = interface_at(queue - at);
		if (dev)
			WRITE_ONCE(*offset, at);
	}
	return dev;
}

static struct pai_point wireguard_points[];

static void on_worker(const struct pai_point *point, unsigned long site, struct ftrace_regs *fregs)
{
	static unsigned int offsets[3];
	struct pai_span *span = pai_span_begin(PAI_CRYPTO_FOR_WIREGUARD);

	if (!span)
		return;
	span->cause.owner = (struct pai_owner){};
	span->interface = interface_of_work(pai_point_argument(fregs, 0),
					    &offsets[point - wireguard_points]);
	device_of_interface(&span->cause.device, span->interface);
}

/* Nothing but the packet's interface confirms that a static function's argument is one. */
static void on_encrypt(const struct pai_point *point, unsigned long site,
		       struct ftrace_regs *fregs)
{
	struct pai_span *span = pai_span_of(PAI_CRYPTO_FOR_WIREGUARD);
	struct sk_buff *skb = pai_point_argument(fregs, 0);
	struct pai_owner owner;

	if (!span)
		return;
	if (span->interface && peek(&skb->dev) == span->interface && skb->len)
		find_sender(&owner, skb);
	else
		owner = (struct pai_owner){};
	pai_span_change(span, &owner);
}

static struct pai_point wireguard_points[] = {
	PAI_POINT(wg_packet_encrypt_worker, on_worker, WIREGUARD),
	PAI_POINT(wg_packet_decrypt_worker, on_worker, WIREGUARD),
	PAI_POINT(wg_packet_handshake_receive_worker, on_worker, WIREGUARD),
	PAI_POINT(wg_xmit, on_wg_xmit, WIREGUARD),
	PAI_POINT(encrypt_packet, on_encrypt, WIREGUARD),
	{}
};

static void on_esp_output(const struct pai_point *point, unsigned long site,
			  struct ftrace_regs *fregs)
{
	struct pai_span *span = pai_span_begin(PAI_CRYPTO_FOR_IPSEC);
	struct sk_buff *skb = pai_point_argument(fregs, 1);
	struct dst_entry *dst = (void *)(skb->_skb_refdst & SKB_DST_PTRMASK);

	if (!span)
		return;
	if (!note_sender(&span->cause.owner, skb, NULL))
		find_sender(&span->cause.owner, skb);
	device_of_interface(&span->cause.device, dst ? READ_ONCE(dst->dev) : skb->dev);
}

static void on_esp_input(const struct pai_point *point, unsigned long site,
			 struct ftrace_regs *fregs)
{
	struct pai_span *span = pai_span_begin(PAI_CRYPTO_FOR_IPSEC);
	struct sk_buff *skb = pai_point_argument(fregs, 1);

	if (!span)
		return;
	span->cause.owner = (struct pai_owner){};
	device_of_interface(&span->cause.device, skb->dev);
}

#define ESP_POINTS(esp, ip) ((struct pai_point[]) { \
	PAI_POINT(esp##_output_tail, on_esp_output, IPSEC), \
	PAI_POINT(__##ip##_local_out, pai_on_shared_end, IPSEC, .built_in = true), \
	PAI_POINT(esp##_input, on_esp_input, IPSEC), \
	PAI_POINT(esp##_input_done2, pai_on_end, IPSEC), \
	{} \
})

/* The task's next records are this socket's. */
static void note_tls(struct sock *sk)
{
	struct pai_cause cause = {};
	struct dst_entry *dst;

	rcu_read_lock();
	dst = rcu_dereference(sk->sk_dst_cache);
	device_of_interface(&cause.device, dst ? READ_ONCE(dst->dev) : NULL);
	rcu_read_unlock();
	pai_memo_write(PAI_HINTS, KEY(current), current->pid, &cause);
}

static void on_tls_call(const struct pai_point *point, unsigned long site,
			struct ftrace_regs *fregs)
{
	note_tls(pai_point_argument(fregs, 0));
}

static void on_tls_splice(const struct pai_point *point, unsigned long site,
			  struct ftrace_regs *fregs)
{
	note_tls(((struct socket *)pai_point_argument(fregs, 0))->sk);
}

/* The last two are one function's names. */
static struct pai_point tls_points[] = {
	PAI_POINT(tls_sw_sendmsg, on_tls_call, TLS),
	PAI_POINT(tls_sw_sendpage, on_tls_call, TLS, .optional = true),
	PAI_POINT(tls_sw_recvmsg, on_tls_call, TLS),
	PAI_POINT(tls_sw_splice_read, on_tls_splice, TLS),
	PAI_POINT(tls_tx_records, pai_on_end, TLS),
	PAI_POINT(tls_strp_msg_done, pai_on_end, TLS, .optional = true),
	PAI_POINT(tls_strp_msg_consume, pai_on_end, TLS, .optional = true),
	{}
};

static struct pai_point veth_points[] = {
	PAI_POINT(veth_xmit, on_veth_xmit, IPSEC),
	{}
};

static const char *const tunnels[] = { "wireguard", "esp4", "esp6", NULL };

struct pai_path pai_network_paths[] = {
	PAI_PATH("wireguard", CONFIG_WIREGUARD, "wireguard", wireguard_points),
	PAI_PATH("esp4", CONFIG_INET_ESP, "esp4", ESP_POINTS(esp, ip)),
	PAI_PATH("esp6", CONFIG_INET6_ESP, "esp6", ESP_POINTS(esp6, ip6)),
	PAI_PATH("tls", CONFIG_TLS, "tls", tls_points),
	PAI_PATH("veth", CONFIG_VETH, "veth", veth_points, .serves = tunnels),
	{}
};
