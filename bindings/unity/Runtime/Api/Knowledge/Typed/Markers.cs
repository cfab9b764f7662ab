#nullable enable

namespace Keel
{
    /// <summary>Marks a struct that stands for a concept.</summary>
    public interface IConcept
    {
    }

    /// <summary>
    /// Marks a struct that stands for a being of a concept, so that asking another concept for it does not compile.
    /// </summary>
    public interface IBelongTo<TConcept> where TConcept : struct, IConcept
    {
    }
}
