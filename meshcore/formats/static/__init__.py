"""OBJ, PLY and STL, through trimesh.

trimesh misreads some ordinary files, and most damaged ones, without a word. So each reader checks
its file first, hands trimesh a plain form of it, and reads materials and images itself.
"""
