"""Products of assembly operators, as in (1-60)(61-88), of which gemmi reads only the first."""

import functools
import re
from itertools import product

import gemmi
import numpy as np

_OPERATORS = "_pdbx_struct_oper_list."
_CELLS = [
    tag
    for row in "123"
    for tag in (*(f"matrix[{row}][{column}]" for column in "123"), f"vector[{row}]")
]


def multiply_out_operators(block: gemmi.cif.Block) -> None:
    """List each product as an operator of its own."""
    expressions = block.find_values("_pdbx_struct_assembly_gen.oper_expression")
    if not any(")(" in expression for expression in expressions):
        return
    matrices = {
        row.str(0): np.vstack([np.array(list(row)[1:], float).reshape(3, 4), [0, 0, 0, 1]])
        for row in block.find(_OPERATORS, ["id", *_CELLS])
    }
    for number, expression in enumerate(expressions):
        if ")(" in expression:
            names = []
            for factors in product(*map(_listed, re.findall(r"\((.*?)\)", expression))):
                names.append("x".join(factors))
                matrices[names[-1]] = functools.reduce(
                    np.matmul, map(matrices.__getitem__, factors)
                )
            expressions[number] = ",".join(names)
    block.find_mmcif_category(_OPERATORS).erase()
    loop = block.init_mmcif_loop(_OPERATORS, ["id", "type", *_CELLS])
    for name, matrix in matrices.items():
        loop.add_row([gemmi.cif.quote(name), "?", *map(repr, matrix[:3].ravel().tolist())])


def _listed(factor: str) -> list[str]:
    names: list[str] = []
    for item in map(str.strip, factor.split(",")):
        first, _, last = item.partition("-")
        names += map(str, range(int(first), int(last) + 1)) if last else [item]
    return names
