# SPDX-License-Identifier: GPL-2.0
# "make rpm" defines package_version, and makes the archive.

%global debug_package %{nil}
%global source_dir /usr/src/%{name}-%{version}

Name:		pai-crypto
Version:	%{package_version}
Release:	1%{?dist}
Summary:	perf PMU that counts cryptographic operations
License:	GPL-2.0-only
Source0:	%{name}-%{version}.tar.gz
ExclusiveArch:	x86_64 aarch64
BuildRequires:	bpftool clang elfutils-devel gcc json-c-devel libbpf-devel libseccomp-devel
BuildRequires:	libyaml-devel make ncurses-devel openssl-devel perf

%description
The source of the pai_crypto module and of paicrypt.

%package dkms
Summary:	perf PMU that counts cryptographic operations (DKMS source)
BuildArch:	noarch
Requires:	dkms dwarves
Recommends:	paicrypt perf

%description dkms
The pai_crypto module lets stock perf count and sample cryptographic
operations by algorithm, for tasks, CPUs and cgroups. DKMS builds it for
each kernel whose kernel-devel is installed.

%package -n paicrypt
Summary:	Show who does cryptography on a machine, and with what
Recommends:	pai-crypto-dkms perf

%description -n paicrypt
paicrypt reads the counters of the pai_crypto module. It has live views by
task and cgroup, makes a cryptographic inventory, and writes metrics for
Prometheus.

%prep
%setup -q

%build
make %{?_smp_mflags} tools

%install
make install-tools install-source DESTDIR=%{buildroot} PREFIX=/usr
install -m 644 dkms.conf %{buildroot}%{source_dir}

# By then the old version has left DKMS. A kernel without headers is no reason to fail.
%posttrans dkms
dkms add %{name}/%{version} || :
dkms install %{name}/%{version} || :
/usr/libexec/pai-crypto/reload-module

%preun dkms
dkms remove %{name}/%{version} --all || :

%preun -n paicrypt
[ "$1" -ne 0 ] || systemctl disable --now paicrypt-export || :

%postun -n paicrypt
systemctl daemon-reload && systemctl try-restart paicrypt-export || :

%files dkms
%license LICENSE
%{source_dir}
/usr/libexec/pai-crypto

%files -n paicrypt
%license LICENSE
/usr/bin/paicrypt
/usr/lib/systemd/system/paicrypt-export.service
/usr/share/bash-completion/completions/paicrypt
/usr/share/man/man8/paicrypt*
/usr/share/paicrypt
