"""Alignments, masked in their own format."""

from pathlib import Path

import pytest
from samples import sequences_in

STOCKHOLM = """# STOCKHOLM 1.0
#=GF ID   example
#=GS a/1-28 AC P00001.1

a/1-28  MKLVDEQQQQ..QQQQ
b       MKLVDEWFIP--HCTA
#=GC RF xxxxxxxxxx..xxxx

a/1-28  QQQQQQQQRSTWYF
b       GNDEKLMVRSTWYF
#=GC RF xxxxxxxxxxxxxx
//
"""
CLUSTAL = """CLUSTAL W (1.83) multiple sequence alignment


a      MKLVDEQQQQ--QQQQ 14
b      MKLVDEWFIP--HCTA 14
       ******

a      QQQQQQQQRSTWYF 28
b      GNDEKLMVRSTWYF 28
               ******
""".replace("       ******\n\n", "       ******          \n\n")
A3M = (
    "#24\t1\n>ss_pred\nCCCCCCCCCCCCCCCCCCCCCCCC\n"
    ">a\nMKLVDEQQQQQQQQQQQQRSTWYF\n>b\nMKL-DEQQQQqqqq\nQQQQQQQQRSTWYF\n"
)


@pytest.mark.parametrize("text", [STOCKHOLM, STOCKHOLM * 2, CLUSTAL, A3M])
def test_only_the_masked_letters_change(cli, text):
    assert cli("fasta", text=text).out == text.replace("Q", "X").replace("qqqq", "xxxx")


def test_soft_masks_and_fasta_output(cli):
    assert cli("fasta", "--soft", text=STOCKHOLM).out == STOCKHOLM.replace("Q", "q")
    cli("fasta", "-o", "out.fa", text=CLUSTAL)
    assert sequences_in(Path("out.fa").read_text())[0] == "MKLVDEXXXX--XXXXXXXXXXXXRSTWYF"
    assert cli("regions", text=STOCKHOLM).out == "a/1-28\t6\t24\n"


@pytest.mark.parametrize("option", [["--soft"], ["--reset-case"], ["--method", "case"]])
def test_case_in_a3m_is_left_alone(cli, option):
    Path("in.a3m").write_text(">a\nMKLE\n")
    assert cli("fasta", *option, "in.a3m").refused("insertions", status=2)
    assert cli("fasta", *option, text=A3M.partition("CC\n")[2]).refused("insertions", status=2)


def test_no_row_gets_anothers_letters(cli):
    indented = STOCKHOLM.replace("\na/1", "\n a/1")
    assert cli("fasta", "-o", "in.txt", text=indented).refused("indented")
    renamed = (
        CLUSTAL.replace("a       ", "CLUSTAL1")
        .replace("a      ", "CLUSTAL1 ")
        .replace("b      ", "b        ")
        .replace("\n       ", "\n         ")
    )
    assert cli("fasta", text=renamed).out == renamed.replace("Q", "X")
